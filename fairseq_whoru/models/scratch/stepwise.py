"""These models under our own beam search and sampling, with one memory for all of a row's beams."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from fairseq_whoru.models.layout import Layout
from fairseq_whoru.models.scratch.decoder import IncrementalState, ScratchDecoder
from fairseq_whoru.models.scratch.encoder import Memory


@dataclass
class ScratchState:
    decoder: ScratchDecoder
    memory: Memory
    saved: IncrementalState = field(default_factory=dict)
    beams: int = 1
    steps: int = 0

    def fork(self, beams: int) -> "ScratchState":
        return ScratchState(self.decoder, self.memory)

    def follow(self, parents: Tensor) -> None:
        rows = torch.arange(len(parents), device=parents.device)
        self._keep(rows, parents)

    def drop(self, finished: Tensor) -> Tensor:
        rows = (~finished).nonzero()[:, 0]
        if len(rows) < len(finished):
            self.memory = {name: value[rows] for name, value in self.memory.items()}
            self._keep(rows, torch.arange(self.beams, device=rows.device)[None])
        return rows

    def _keep(self, rows: Tensor, beams: Tensor) -> None:
        order = (rows[:, None] * self.beams + beams).flatten()
        self.decoder.reorder_incremental_state_scripting(self.saved, order)
        self.beams = beams.size(1)


class ScratchStepper:
    def __init__(self, model: Any) -> None:
        self._encoder, self._decoder = model.encoder, model.decoder

    def start(self, inputs: dict[str, Tensor], beams: int) -> ScratchState:
        return ScratchState(self._decoder, self._encoder.forward_non_torchscript(inputs))

    def step(self, state: ScratchState, tokens: Tensor, live: Layout) -> Tensor:
        lprobs = self._decoder.step(tokens.reshape(-1, 1), state.steps, state.memory, state.saved)
        state.steps += 1
        return live.pack(lprobs.view(*tokens.shape, -1))
