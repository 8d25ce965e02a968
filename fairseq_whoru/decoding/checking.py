"""How likely a summary is to name the wrong person, by how a model likes its variants."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairseq_whoru.dialogue import Cast
from fairseq_whoru.misattribution import OMISSION, variants
from fairseq_whoru.sentences import sentence_spans

Score = Callable[[list[list[str]]], list[list[float]]]  # log-probabilities, by dialogue

_HANDICAP = 3.0  # in nats: a summary that names one person fewer is likely even where both are true
_TEMPERATURE = 3.0  # a model is too sure of itself; with this, a risk is near the error rate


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
    """The risk follows the odds of all the variants together against the summary."""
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
            risk = _risk(others, log_p[summary])
            sentence = next(summary[a:b] for a, b in sentence_spans(summary) if rival.start < b)
            name = summary[rival.start : rival.end]
            findings[-1].append(Finding(risk, sentence, name, rival.name, rival.text))
    return findings


def _risk(others: Sequence[float], own: float) -> float:
    """Softened only after the sum, or many unlikely variants would add up to a high risk."""
    log_odds = float(np.logaddexp.reduce(others)) - own
    return (1 + math.tanh(log_odds / _TEMPERATURE / 2)) / 2
