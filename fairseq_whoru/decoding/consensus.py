"""`--best`: the candidate that agrees most with the others, unless it seems to misattribute."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from fairseq_whoru.decoding.checking import Score, check
from fairseq_whoru.dialogue import Cast
from fairseq_whoru.evaluation.rouge.overlap import ngram_overlaps

SAMPLES = 24
_RECALL_WEIGHT = 2.0  # as samples run short, and the safe choice among them shorter still
_CHECKED = 3  # only the leading candidates are, since checking one costs as much as decoding it
_RISK_WEIGHT = 30.0  # in points of ROUGE-1 plus ROUGE-2


def similarity(text: str, reference: str, recall_weight: float = 1.0) -> float:
    """ROUGE-1 plus ROUGE-2, from 0 to 200."""
    return sum(
        100 * (1 + recall_weight) * shared / max(1, own + recall_weight * wanted)
        for shared, own, wanted in ngram_overlaps(_words(text), _words(reference)).values()
    )


def by_agreement(beams: Sequence[str], samples: Sequence[str]) -> dict[str, float]:
    """Each distinct summary with its mean similarity to the other samples, the highest first."""
    # Of those that differ only in punctuation or case, the one drawn most often stands for all.
    drawn, agreement = Counter(samples), {}
    forms: dict[str, list[str]] = {}
    for text in [*beams, *samples]:
        forms.setdefault(" ".join(_words(text)), []).append(text)
    for alike in forms.values():
        text = max(alike, key=lambda form: drawn[form])
        others = drawn - Counter([text])
        total = sum(n * similarity(text, other, _RECALL_WEIGHT) for other, n in others.items())
        agreement[text] = total / others.total()
    return _highest_first(agreement)


def less_risk(
    ranked: list[dict[str, float]], casts: Sequence[Cast], score: Score
) -> list[dict[str, float]]:
    """Take each candidate's risk off its agreement. One that is not checked bears the full risk."""
    leading = [list(merits)[:_CHECKED] for merits in ranked]
    net = []
    for merits, texts, findings in zip(ranked, leading, check(leading, casts, score), strict=True):
        risks = {text: finding.risk for text, finding in zip(texts, findings, strict=True)}
        own = {text: merit - _RISK_WEIGHT * risks.get(text, 1) for text, merit in merits.items()}
        net.append(_highest_first(own))
    return net


def _highest_first(merits: dict[str, float]) -> dict[str, float]:
    return dict(sorted(merits.items(), key=lambda item: -item[1]))


@lru_cache(maxsize=256)
def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
