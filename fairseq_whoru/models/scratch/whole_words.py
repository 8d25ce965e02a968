"""Unknown words, which are stored in bytes, as single words that a pointer can copy.

Once bytes are joined, the ids of the later bytes are free. The nth of them then stands for the
dialogue's nth unknown word: the extended vocabulary of See et al. (2017) at no extra size.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import torch
from torch import Tensor

from fairseq_whoru.encoding.subwords import PAD, SPECIALS, UNK
from fairseq_whoru.encoding.vocabularies import BYTES
from fairseq_whoru.models.layout import Layout

SLOTS = range(len(SPECIALS), len(SPECIALS) + 256)
_SPACE = SLOTS.stop + BYTES.index("Ġ")  # as a word's first byte

Spelling = tuple[int, ...]


class Joined:
    """Rows of tokens with each unknown word in one place."""

    def __init__(self, tokens: Tensor, sources: Tensor | None) -> None:
        """`sources` hold the words that can be copied. Without them, nothing is joined."""
        begins = tokens != PAD if sources is None else word_starts(tokens)
        if sources is not None:
            tokens = _with_slots(tokens, sources)
        lengths = begins.sum(1, keepdim=True)
        self.spelt = Layout(begins)
        self.layout = Layout(torch.arange(int(lengths.max()), device=tokens.device) < lengths)
        self.words = self.join(tokens, PAD)

    def join(self, values: Tensor, filler: int = 0) -> Tensor:
        """[rows, tokens] to [rows, words], by each word's first token."""
        return self.layout.pad(self.spelt.pack(values), filler)

    def spread(self, values: Tensor) -> Tensor:
        """[rows, words, ...] to [rows, tokens, ...], with zeros for the later bytes."""
        return self.spelt.pad(self.layout.pack(values))


def word_starts(tokens: Tensor) -> Tensor:
    return (tokens != PAD) & ((tokens < SLOTS.start) | (tokens >= SLOTS.stop))


def spell(written: Sequence[Sequence[int]], source: Sequence[int]) -> list[list[int]]:
    """A word with no space before it, as in "@Zoë", gets one unless it follows what it did."""
    spellings = {slot: spelling for spelling, slot in _slots(source).items()}
    followed = {(source[start - 1], spelling) for start, spelling in _unknown_words(source)}
    rows: list[list[int]] = [[] for _ in written]
    for tokens, words in zip(rows, written, strict=True):
        for word in words:
            spelling = spellings.get(word, (word,))
            detached = word in spellings and (tokens[-1], spelling) not in followed
            tokens += _spaced(spelling) if detached else spelling
    return rows


def _spaced(spelling: Spelling) -> Spelling:
    first, *rest = spelling
    return spelling if first == _SPACE or first <= UNK else (_SPACE, first - len(SLOTS), *rest)


def _with_slots(tokens: Tensor, sources: Tensor) -> Tensor:
    rows, exact = tokens.tolist(), map(_slots, sources.tolist())
    slots = [{_spaced(spelling): slot for spelling, slot in own.items()} | own for own in exact]
    for number, row in enumerate(rows):
        own = slots[number * len(slots) // len(rows)]  # a dialogue may have several summaries
        for start, spelling in list(_unknown_words(row)):
            row[start] = own.get(spelling, UNK)
    return tokens.new_tensor(rows)


def _slots(source: Sequence[int]) -> dict[Spelling, int]:
    distinct = dict.fromkeys(spelling for _, spelling in _unknown_words(source))
    return dict(zip(distinct, SLOTS, strict=False))


def _unknown_words(row: Sequence[int]) -> Iterator[tuple[int, Spelling]]:
    at = 0
    for goes_on, run in groupby(row, SLOTS.__contains__):
        end = at + len(list(run))
        if goes_on:
            yield at - 1, tuple(row[at - 1 : end])
        at = end
