"""Losses that compare summaries, or two passes over one summary."""

import torch
from torch import Tensor

from fairseq_whoru.encoding.subwords import EOS


def margin_loss(right: Tensor, wrong: Tensor, present: Tensor, margin: float) -> Tensor:
    """Log-probabilities, [dialogues] each. `present` is false where there is no wrong version."""
    return ((margin - right + wrong).relu() * present).sum()


def if_it_goes_on(lprobs: Tensor, wanted: Tensor) -> Tensor:
    """[steps]: each word's log-probability given that the summary does not end there; 0 for </s>.

    Ranking must not learn when to stop: length is the easiest way to reorder candidates, and
    summaries would double or halve.
    """
    goes_on = torch.log1p(-lprobs[:, EOS].exp().clamp(max=1 - 1e-6))
    return (lprobs.gather(1, wanted[:, None])[:, 0] - goes_on) * (wanted != EOS)


def ranking_loss(scores: Tensor, present: Tensor, gap: float) -> Tensor:
    """BRIO's loss (Liu et al. 2022): each candidate leads a worse one by `gap` for each rank.

    `scores` [dialogues, candidates] are log-probabilities for each token, the best candidate first.
    """
    rank = torch.arange(scores.size(1), device=scores.device)
    ranks_apart = rank[None, :] - rank[:, None]
    shortfall = (scores[:, None, :] - scores[:, :, None] + gap * ranks_apart).relu()
    return (shortfall * (ranks_apart > 0) * present[:, None, :]).sum()


def disagreement(first: Tensor, second: Tensor) -> Tensor:
    """R-Drop (Liang et al. 2021): half the sum of both KL directions, from [tokens, words]."""
    return ((first.exp() - second.exp()) * (first - second)).sum() / 2
