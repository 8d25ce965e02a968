"""Many samples of each dialogue's summary. Those that agree so far share one beam."""

import math
import zlib

import torch
from torch import Tensor

from fairseq_whoru.decoding.ngrams import block_repeats
from fairseq_whoru.decoding.stepper import State, Stepper
from fairseq_whoru.encoding.subwords import BOS, EOS, PAD
from fairseq_whoru.models.layout import Layout

_TEMPERATURE = 0.8
_LEAST_PROBABILITY = 0.02  # a rarer word is never drawn (epsilon sampling)


@torch.no_grad()
def sample(
    decoder: Stepper,
    state: State,
    src_tokens: Tensor,
    count: int,
    bounds: tuple[int, int],
    no_repeat_ngram_size: int,
) -> list[list[list[int]]]:
    """`count` samples for each dialogue, from <s> to </s>."""
    (least, most), device = bounds, src_tokens.device
    luck = torch.stack([_luck(row, count, most + 1) for row in src_tokens.cpu()]).to(device)
    tokens = torch.full((len(src_tokens), count, most + 2), PAD, device=device)
    tokens[:, :, 0] = BOS
    rows = torch.arange(len(src_tokens), device=device)  # dialogues still under way
    samples = torch.arange(count, device=device)
    alive = torch.ones(len(rows), count, dtype=torch.bool, device=device)
    beam_of = torch.zeros_like(alive, dtype=torch.long)
    leaders, live = beam_of[:, :1], Layout(alive[:, :1])  # each beam's first sample

    decoder.step(state, torch.full_like(leaders, EOS), live)
    for written in range(most + 1):
        so_far = tokens[rows[:, None], leaders, : written + 1]
        logits = decoder.step(state, so_far[:, :, -1], live).float()
        logits[:, BOS : PAD + 1] = -math.inf
        if written < least:
            logits[:, EOS] = -math.inf
        block_repeats(logits, live.pack(so_far), no_repeat_ngram_size)
        own = (torch.arange(len(rows), device=device)[:, None], beam_of)
        edges, choices = (live.pad(each)[own] for each in _wheel(logits))
        spins = _spread(luck[rows[:, None], leaders, written][own], _alike(beam_of, alive))
        words = choices.gather(2, (edges < spins[:, :, None]).sum(2, keepdim=True))[:, :, 0]
        words = torch.where(alive, words if written < most else EOS, PAD)
        tokens[rows, :, written + 1] = words

        alive = words > EOS
        if not alive.any():
            break
        kept = state.drop(~alive.any(1))
        rows, alive, words, beam_of = (each[kept] for each in (rows, alive, words, beam_of))
        leader_of = (_alike(beam_of, alive) & _alike(words, alive)).byte().argmax(2)
        leads = alive & (leader_of == samples)
        leaders = leads.byte().argsort(dim=1, descending=True, stable=True)
        leaders = leaders[:, : int(leads.sum(1).max())]
        state.follow(beam_of.gather(1, leaders))
        beam_of = (leads.cumsum(1) - 1).gather(1, leader_of) * alive
        live = Layout(leads.gather(1, leaders))
    return [[[t for t in row if t != PAD] for row in own] for own in tokens.tolist()]


def _luck(source: Tensor, count: int, steps: int) -> Tensor:
    """Seeded by the dialogue, so that its summary depends on neither its batch nor the run."""
    seed = zlib.crc32(source[source != PAD].numpy().tobytes())
    return torch.rand(steps, count, generator=torch.Generator().manual_seed(seed)).T


def _alike(values: Tensor, alive: Tensor) -> Tensor:
    """[rows, samples, samples]: for each sample, the living ones with its value."""
    return (values[:, :, None] == values[:, None]) & alive[:, None]


def _wheel(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Each beam's likely words, and where the share of each ends between 0 and 1."""
    most_words = min(round(1 / _LEAST_PROBABILITY), logits.size(1))
    chances, words = logits.div_(_TEMPERATURE).softmax(1).topk(most_words, 1)
    chances[:, 1:] *= chances[:, 1:] >= _LEAST_PROBABILITY
    edges = chances.cumsum(1)
    return edges / edges[:, -1:], words


def _spread(luck: Tensor, together: Tensor) -> Tensor:
    """A beam's samples stand evenly round its wheel, so that each word gets its fair number."""
    return (together.tril(-1).sum(2) + luck) / together.sum(2).clamp(min=1) % 1
