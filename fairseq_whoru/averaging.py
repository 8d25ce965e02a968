"""The mean of several checkpoints' weights."""

from collections.abc import Sequence
from pathlib import Path

import torch

from fairseq_whoru.checkpoints import read_checkpoint
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.exported import tied_weights
from fairseq_whoru.files import atomic_path


def average(paths: Sequence[str | Path], out: str | Path) -> None:
    """Everything but the weights comes from the last checkpoint, without its optimizer."""
    *others, state = map(read_checkpoint, paths)
    shapes = {name: weight.shape for name, weight in state["model"].items()}
    for path, other in zip(paths, others, strict=False):
        same_shapes = shapes == {name: weight.shape for name, weight in other["model"].items()}
        if not same_shapes or other["task_state"] != state["task_state"]:
            raise WhoruError(f"{path} and {paths[-1]} differ in shape or in their inputs")

    weights, tied = state["model"], tied_weights(state["model"])
    for name, weight in weights.items():
        if name in tied:
            weights[name] = weights[tied[name]]
        else:
            total = sum((other["model"][name].float() for other in others), weight.float())
            weights[name] = (total / len(paths)).to(weight.dtype)
    state.pop("last_optimizer_state", None)
    with atomic_path(out) as scratch:
        torch.save(state, scratch)
