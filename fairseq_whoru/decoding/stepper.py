"""What beam search and sampling ask of a model."""

from typing import Any, Protocol

from torch import Tensor

from fairseq_whoru.models.layout import Layout


class State(Protocol):
    """A search under way, with a row for each dialogue and some beams in each row."""

    def follow(self, parents: Tensor) -> None:
        """Let each new beam continue the one that `parents` [rows, beams] names."""

    def drop(self, finished: Tensor) -> Tensor:
        """Remove rows, and return the old places of the rest."""


class Stepper(Protocol):
    def step(self, state: Any, tokens: Tensor, live: Layout) -> Tensor:
        """The logits [live beams, words] that follow each beam's newest token [rows, beams]."""
