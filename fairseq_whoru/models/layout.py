"""Moving between a padded batch and its real tokens alone."""

import torch
from torch import Tensor

from fairseq_whoru.encoding.subwords import BOS, EOS, PAD


class Layout:
    def __init__(self, real: Tensor, full: bool = False) -> None:
        """`real` [rows, width] is true where there is a token; `full` says that all are."""
        self.real = real
        index = None if full else real.flatten().nonzero().squeeze(1)
        self._index = None if index is None or len(index) == real.numel() else index

    @staticmethod
    def of_all(tokens: Tensor) -> "Layout":
        """Made without waiting for a GPU."""
        return Layout(torch.ones_like(tokens, dtype=torch.bool), full=True)

    @property
    def key_mask(self) -> Tensor | None:
        """For attention over these tokens: [rows, 1, 1, width], or None without padding."""
        return None if self._index is None else self.real[:, None, None]

    def pack(self, padded: Tensor) -> Tensor:
        """[rows, width, ...] to [tokens, ...]"""
        flat = padded.flatten(0, 1)
        return flat if self._index is None else flat.index_select(0, self._index)

    def pad(self, packed: Tensor, filler: int = 0) -> Tensor:
        """[tokens, ...] to [rows, width, ...]"""
        if self._index is not None:
            blank = packed.new_full((self.real.numel(), *packed.shape[1:]), filler)
            packed = blank.index_copy_(0, self._index, packed)
        return packed.unflatten(0, self.real.shape)

    def positions(self) -> Tensor:
        """Each token's place in its row, from 0."""
        return self.pack(self.real.cumsum(1)) - 1

    def chunks(self, tokens: Tensor) -> "Layout":
        """The same packed `tokens` with a new row wherever `</s><s>` parts two chunks."""
        starts = (self.positions() == 0) | ((tokens == BOS) & (tokens.roll(1) == EOS))
        lengths = torch.bincount(starts.cumsum(0) - 1)
        return Layout(torch.arange(int(lengths.max()), device=tokens.device) < lengths[:, None])


class SharedStarts(Layout):
    """Summaries of one dialogue that start alike are packed once, as far as they agree."""

    def __init__(self, targets: Tensor) -> None:
        """`targets` [dialogues, summaries, length] are padded on the right."""
        agree = (targets[:, :, None] == targets[:, None]).cummin(3).values
        places = torch.arange(targets.numel(), device=targets.device).view_as(targets)
        first = places.gather(1, agree.byte().argmax(2))
        real = targets != PAD
        kept = real & (first == places)
        super().__init__(kept.flatten(0, 1))
        self.real = real.flatten(0, 1)
        self._origins = (kept.flatten().cumsum(0) - 1)[first.flatten()]

    def pad(self, packed: Tensor, filler: int = 0) -> Tensor:
        padded = packed.index_select(0, self._origins).unflatten(0, self.real.shape)
        padded[~self.real] = filler
        return padded
