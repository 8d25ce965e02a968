"""BART's decoder, one token at a time, with a cache that beam search never reorders.

A dialogue's beams write into one shared cache, and a mask tells each beam which entries are
its ancestors. Choosing parents then moves the mask alone.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from fairseq_whoru.encoding.subwords import PAD
from fairseq_whoru.models import packed
from fairseq_whoru.models.layout import Layout

_FIRST_STEPS = 48  # the cache doubles when a summary runs longer
_PER_TOKEN = ("src_tokens", "src_tags", "src_turns")


@dataclass
class DecoderState:
    memory: Tensor  # [layers, 2, rows, heads, source, head width]: the encoder's keys and values
    memory_mask: Tensor  # [rows, 1, 1, source]
    cache: Tensor  # [layers, 2, rows, heads, room, head width]
    ancestors: Tensor  # [rows, beams, entries written]
    steps: int = 0

    @classmethod
    def over(cls, memory: Tensor, memory_mask: Tensor, beams: int) -> "DecoderState":
        cache = memory.new_empty(*memory.shape[:4], _FIRST_STEPS * beams, memory.size(5))
        return cls(memory, memory_mask, cache, memory_mask.new_empty(len(memory_mask), 1, 0))

    def fork(self, beams: int) -> "DecoderState":
        """Another search over the same dialogues, from the start."""
        return self.over(self.memory.clone(), self.memory_mask, beams)

    def follow(self, parents: Tensor) -> None:
        index = parents[:, :, None].expand(-1, -1, self.ancestors.size(2))
        self.ancestors = self.ancestors.gather(1, index)

    def drop(self, finished: Tensor) -> Tensor:
        """Remove rows by moving the last ones into their places. Returns the rows' old places."""
        left = len(finished) - int(finished.sum())
        holes, movers = finished[:left].nonzero()[:, 0], (~finished[left:]).nonzero()[:, 0] + left
        written = self.cache[:, :, :, :, : self.ancestors.size(2)]
        for hole, mover in zip(holes.tolist(), movers.tolist(), strict=True):
            self.memory[:, :, hole] = self.memory[:, :, mover]
            written[:, :, hole] = written[:, :, mover]
        order = torch.arange(left, device=finished.device).index_copy_(0, holes, movers)
        self.memory, self.cache = self.memory[:, :, :left], self.cache[:, :, :left]
        self.memory_mask, self.ancestors = self.memory_mask[order], self.ancestors[order]
        return order

    def add_entries(self, beams: int) -> slice:
        """Make room for one token of each beam, and return where they go."""
        rows, _, used = self.ancestors.shape
        if used + beams > self.cache.size(4):
            self.cache = torch.cat([self.cache, torch.empty_like(self.cache)], 4)
        own = torch.eye(beams, dtype=torch.bool, device=self.cache.device).expand(rows, -1, -1)
        self.ancestors = torch.cat([self.ancestors, own], 2)
        self.steps += 1
        return slice(used, used + beams)


class StepwiseDecoder:
    def __init__(self, model: packed.Module) -> None:
        self._encoder, self._decoder = model.encoder, model.decoder
        attentions = [layer.self_attn for layer in model.decoder.layers]
        with torch.no_grad():
            self._qkv = [packed.fuse(a.q_proj, a.k_proj, a.v_proj) for a in attentions]

    def start(self, inputs: dict[str, Tensor], beams: int) -> DecoderState:
        """Encode the dialogues."""
        src_tokens = inputs["src_tokens"]
        layers, (rows, length) = self._decoder.layers, src_tokens.shape
        attention, real = layers[0].self_attn, src_tokens != PAD
        shape = (len(layers), 2, rows, attention.num_heads, length, attention.head_dim)
        memory = attention.q_proj.weight.new_zeros(shape)
        at_once = max(1, packed.CPU_TOKENS_AT_ONCE // length) if src_tokens.is_cpu else rows
        for start in range(0, rows, at_once):
            own = slice(start, start + at_once)
            part = (own, slice(int(real[own].any(0).nonzero()[-1]) + 1))
            piece = {name: inputs[name][part] for name in _PER_TOKEN if name in inputs}
            states, source, _ = packed.encode(self._encoder, piece)
            for layer, (keys, values) in zip(layers, memory[:, :, own, :, part[1]], strict=True):
                keys[:], values[:] = packed.memory_heads(layer.encoder_attn, states, source)
        return DecoderState.over(memory, real[:, None, None], beams)

    def step(self, state: DecoderState, tokens: Tensor, live: Layout) -> Tensor:
        decoder = self._decoder
        words = decoder.embed_tokens(live.pack(tokens))
        x = packed.embed(decoder, words, tokens.new_full((), state.steps))
        new = state.add_entries(tokens.size(1))
        own, other = _additive(state.ancestors[:, None], x), _additive(state.memory_mask, x)
        written = state.cache[:, :, :, :, : new.stop]
        for layer, qkv, (keys, values), (source_keys, source_values) in zip(
            decoder.layers, self._qkv, written, state.memory, strict=True
        ):
            attention = layer.self_attn
            q, keys[:, :, new], values[:, :, new] = packed.split_heads(
                live.pad(packed.linear(x, *qkv)), attention
            )
            mixed = live.pack(packed.attend(attention, q, keys, values, own))
            x = packed.add_and_norm(
                layer, layer.self_attn_layer_norm, x, packed.project(mixed, attention.out_proj)
            )

            attention, norm = layer.encoder_attn, layer.encoder_attn_layer_norm
            (q,) = packed.split_heads(live.pad(packed.project(x, attention.q_proj)), attention)
            mixed = live.pack(packed.attend(attention, q, source_keys, source_values, other))
            x = packed.feed_forward(
                layer,
                packed.add_and_norm(layer, norm, x, packed.project(mixed, attention.out_proj)),
            )
        return packed.linear(x, decoder.output_projection.weight)


def _additive(mask: Tensor, like: Tensor) -> Tensor:
    """Once for each step; SDPA would convert a boolean mask in every layer."""
    return torch.where(mask, 0.0, -torch.inf).to(like.dtype)
