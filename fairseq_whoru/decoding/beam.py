"""fairseq's beam search on the fast decoder: the same hypotheses with less work."""

import math
from dataclasses import dataclass, fields
from typing import Any

import torch
from fairseq.sequence_generator import SequenceGenerator
from torch import Tensor

from fairseq_whoru.decoding.ngrams import block_repeats
from fairseq_whoru.decoding.stepper import State, Stepper
from fairseq_whoru.encoding.subwords import BOS, EOS, PAD, UNK
from fairseq_whoru.models.layout import Layout

Hypothesis = dict[str, Any]

# Looking for finished dialogues makes the host wait for a GPU, so there it is done seldom.
_STEPS_BETWEEN_LOOKS = {"cpu": 1, "cuda": 8}


@dataclass
class _Beams:
    """The search so far, a row for each unfinished dialogue. `steps` counts the start token."""

    dialogue: Tensor  # [rows]: place in the batch
    tokens: Tensor  # [rows, beam, steps]
    totals: Tensor  # [rows, beam, steps]: log-probability up to each token
    ended: Tensor  # [rows]: how many hypotheses have ended

    def keep(self, rows: Tensor) -> "_Beams":
        return _Beams(*(getattr(self, field.name)[rows] for field in fields(self)))


@torch.no_grad()
def beam_search(
    stock: SequenceGenerator, decoder: Stepper, state: State, src_tokens: Tensor
) -> list[list[Hypothesis]]:
    """Takes its settings from the stock generator that it stands in for."""
    (count, width), beam, device = src_tokens.shape, stock.beam_size, src_tokens.device
    last_step = min(int(stock.max_len_a * width + stock.max_len_b), stock.max_len - 1)
    beams = _Beams(
        torch.arange(count, device=device),
        torch.full((count, 1, 1), EOS, device=device),
        torch.zeros(count, 1, 1, device=device),
        torch.zeros(count, dtype=torch.long, device=device),
    )
    # Slot `beam` takes whatever is not a finished hypothesis, so that no step has to ask.
    tokens = torch.full((count, beam + 1, last_step + 2), PAD, device=device)
    totals = torch.zeros(tokens.shape, device=device)

    for step in range(last_step + 1):
        newest = beams.tokens[:, :, -1]
        logits = decoder.step(state, newest, Layout.of_all(newest)).unflatten(0, newest.shape)
        scores, words, parents = _candidates(stock, logits, beams, step, last_step)
        history = parents[:, :, None].expand(-1, -1, step + 1)
        new_tokens = torch.cat([beams.tokens.gather(1, history), words[:, :, None]], 2)
        new_totals = torch.cat([beams.totals.gather(1, history), scores[:, :, None]], 2)

        ends = (words == EOS) & (scores > -math.inf)
        counted = ends[:, :beam]
        slots = beams.ended[:, None] + counted.cumsum(1) - 1
        slots = torch.where(counted, slots, beam).clamp_(max=beam)
        tokens[beams.dialogue[:, None], slots, : step + 2] = new_tokens[:, :beam]
        totals[beams.dialogue[:, None], slots, : step + 2] = new_totals[:, :beam]

        going_on = ends.byte().argsort(dim=1, stable=True)[:, :beam]
        whole = going_on[:, :, None].expand(-1, -1, step + 2)
        ended = beams.ended + counted.sum(1)
        beams = _Beams(
            beams.dialogue, new_tokens.gather(1, whole), new_totals.gather(1, whole), ended
        )
        state.follow(parents.gather(1, going_on))
        if step % _STEPS_BETWEEN_LOOKS[device.type] == 0:
            finished = beams.ended >= beam
            if finished.all():
                break
            if finished.any():
                beams = beams.keep(state.drop(finished))

    results = zip(tokens[:, :beam, 1:].cpu(), totals[:, :beam].cpu(), strict=True)
    return [_ranked(stock, *result) for result in results]


def _candidates(
    stock: SequenceGenerator, logits: Tensor, beams: _Beams, step: int, last_step: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Score, word and parent of each dialogue's best continuations, [rows, 2 * beam] each."""
    if stock.temperature != 1:
        logits /= stock.temperature
    lprobs = logits.flatten(0, 1).log_softmax(1, dtype=torch.float32)
    if step == 0:  # every summary opens with <s>, so there is one beam until the next step
        first = torch.full_like(beams.tokens[:, 0], BOS)
        return lprobs[:, BOS, None], first, torch.zeros_like(first)
    lprobs[:, BOS : PAD + 1] = -math.inf
    if stock.unk_penalty:
        lprobs[:, UNK] -= stock.unk_penalty
    if step == last_step:
        lprobs[:, EOS + 1 :] = -math.inf
    if step < stock.min_len:
        lprobs[:, EOS] = -math.inf
    if blocker := stock.repeat_ngram_blocker:
        written = beams.tokens.flatten(0, 1)[:, 1:]  # the start token is also the end token
        block_repeats(lprobs, written, blocker.no_repeat_ngram_size)

    wanted = 2 * stock.beam_size  # half of them may end here
    best, words = lprobs.unflatten(0, logits.shape[:2]).topk(wanted, 2)
    scores, chosen = (best + beams.totals[:, :, -1:]).flatten(1).topk(wanted, 1)
    return scores, words.flatten(1).gather(1, chosen), chosen // wanted


def _ranked(stock: SequenceGenerator, tokens: Tensor, totals: Tensor) -> list[Hypothesis]:
    hypotheses = []
    for row, length in enumerate((tokens != PAD).sum(1).tolist()):
        if length:
            norm = length**stock.len_penalty if stock.normalize_scores else 1
            hypotheses.append(
                {
                    "tokens": tokens[row, :length],
                    "score": totals[row, length] / norm,
                    "positional_scores": totals[row, : length + 1].diff(),
                    "alignment": None,
                }
            )
    return sorted(hypotheses, key=lambda hypothesis: -float(hypothesis["score"]))
