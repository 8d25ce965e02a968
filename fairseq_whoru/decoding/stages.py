"""Summarizing what is longer than a model has learned to read at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np

from fairseq_whoru.decoding.settings import Search
from fairseq_whoru.dialogue import Cast
from fairseq_whoru.encoding.fitting import Fit
from fairseq_whoru.encoding.injection import Source
from fairseq_whoru.encoding.subwords import BOS, EOS

Generate = Callable[[Sequence[Source], Search], list[list[int]]]

_FILL = 0.8  # of the allowed length; going over it would take another stage
_FEWEST_IN_GROUP = 3  # so that half of a group's length is room enough for its summary


def needs_stages(source: Source, fit: Fit) -> bool:
    return source.chunks > fit.chunks_at_once


def in_stages(source: Source, fit: Fit, search: Search, generate: Generate) -> list[int]:
    """The summaries of its parts, in order; summarized again for as long as they are too long."""
    least, most = search.bounds(len(source.tokens))
    asked = search.length is not None or search.min_len is not None
    parts = _parts(source, fit.chunks_at_once)
    while len(parts) > 1:
        size = sum(len(part.tokens) for part in parts) // len(parts)
        each_most = min(Search().bounds(size)[1], max(1, size // 2))  # so that each stage shrinks
        each_least = min(least // len(parts), each_most) if asked else None
        each = replace(search, length=None, min_len=each_least, max_len_b=each_most)
        summaries = [[token for token in found if token > EOS] for found in generate(parts, each)]
        if sum(map(len, summaries)) <= most:
            return [BOS, *chain(*summaries), EOS]
        groups = [_joined(group, source.cast) for group in _grouped(summaries, most)]
        fitted = fit.apply(groups, "the summaries", report=False)
        parts = [part for group in fitted for part in _parts(group, fit.chunks_at_once)]
    return generate(parts, replace(search, max_len_b=most))[0]


def _grouped(summaries: list[list[int]], most: int) -> list[list[list[int]]]:
    """So many groups that one more summary for each nearly fills `most` tokens."""
    fitting = int(_FILL * most * len(summaries) / sum(map(len, summaries)))
    count = max(1, min(fitting, len(summaries) // _FEWEST_IN_GROUP))
    edges = (len(summaries) * number // count for number in range(count + 1))
    return [summaries[start:end] for start, end in pairwise(edges)]


def _joined(summaries: list[list[int]], cast: Cast) -> Source:
    tokens = np.array([BOS, *chain(*summaries), EOS])
    untagged = np.zeros(len(tokens), np.uint8)
    starts = np.array(list(accumulate(map(len, summaries[:-1]), initial=1)))
    return Source(tokens, untagged, untagged, starts, cast)


def _parts(source: Source, chunks_at_once: int) -> list[Source]:
    starts = np.flatnonzero(source.tokens == BOS)
    groups = np.array_split(starts, -(-len(starts) // chunks_at_once))
    edges = [*(group[0] for group in groups), len(source.tokens)]
    return [
        Source(
            source.tokens[start:end],
            source.tags[start:end],
            source.persons[start:end],
            source.turn_starts[(start <= source.turn_starts) & (source.turn_starts < end)] - start,
            source.cast,
        )
        for start, end in pairwise(edges)
    ]
