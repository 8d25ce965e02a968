"""How likely a summary is to name the wrong person, by how a model likes its variants."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fairseq_whoru.dialogue import Cast
from fairseq_whoru.misattribution import OMISSION, variants
from fairseq_whoru.sentences import sentence_spans

Score = Callable[[list[list[str]]], list[list[float]]]  # log-probabilities, by dialogue

_HANDICAP = 3.0  # in nats: a summary that names one person fewer is likely even where both are true
_TEMPERATURE = 3.0  # a model is far too sure of itself, even where it is wrong


@dataclass(frozen=True)
class Finding:
    """The risk, from 0 to 1, and the likeliest other reading if the summary names anybody."""

    risk: float
    sentence: str | None = None
    name: str | None = None  # as the summary has it
    likelier: str | None = None
    corrected: str | None = None  # the whole summary with that change


def check(
    summaries: Sequence[Sequence[str]], casts: Sequence[Cast], score: Score
) -> list[list[Finding]]:
    """The risk is the variants' share of the softened probability of them and the summary."""
    changes = [[variants(s, cast) for s in own] for own, cast in zip(summaries, casts, strict=True)]
    texts = [
        list(dict.fromkeys([*own, *(variant.text for found in each for variant in found)]))
        for own, each in zip(summaries, changes, strict=True)
    ]
    findings: list[list[Finding]] = []
    for own, each, scored, scores in zip(summaries, changes, texts, score(texts), strict=True):
        log_p = dict(zip(scored, scores, strict=True))
        findings.append([])
        for summary, found in zip(own, each, strict=True):
            if not found:
                findings[-1].append(Finding(0.0))
                continue
            others = [log_p[v.text] - _HANDICAP * (v.kind == OMISSION) for v in found]
            rival = found[others.index(max(others))]
            risk = _share(others, log_p[summary])
            sentence = next(summary[a:b] for a, b in sentence_spans(summary) if rival.start < b)
            name = summary[rival.start : rival.end]
            findings[-1].append(Finding(risk, sentence, name, rival.name, rival.text))
    return findings


def _share(others: Sequence[float], own: float) -> float:
    top = max(*others, own)
    right, *wrong = (math.exp((log_p - top) / _TEMPERATURE) for log_p in (own, *others))
    return sum(wrong) / (right + sum(wrong))
