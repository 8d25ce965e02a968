"""BART's forward pass over real tokens alone, on the weights of fairseq's own modules.

States are [tokens, width]. Only attention sees rows and padding.
"""

import math
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils import parametrize
from torch.utils.checkpoint import checkpoint

from fairseq_whoru.encoding.subwords import PAD
from fairseq_whoru.models.dropout import dropout
from fairseq_whoru.models.layout import Layout, SharedStarts
from fairseq_whoru.models.taught import Taught, following

# fairseq's modules hold their parts as untyped attributes.
Module = Any

# Not cuDNN's, which plans anew for each shape; here every batch and every step has its own.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_FEW_ROWS = 384

# A CPU is as fast on this many as on more, which would only take more memory.
CPU_TOKENS_AT_ONCE = 1024


class _LookUp(torch.autograd.Function):
    """Rows of the word table, and the table itself for its next use.

    Passing the table on lets each use add to one gradient. Left to autograd, each would fill a
    table of its own.
    """

    @staticmethod
    def forward(ctx: Any, table: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        ctx.tokens = tokens
        return table[tokens], table.detach()

    @staticmethod
    def backward(ctx: Any, rows: Tensor, table: Tensor) -> tuple[Tensor, None]:
        return table.index_add_(0, ctx.tokens, rows.to(table.dtype)), None


def teach(model: Module, inputs: dict[str, Tensor], attention: bool) -> Taught:
    """Targets are padded on the right. There may be several rows of them for each dialogue."""
    previous, decoder = inputs["prev_output_tokens"], model.decoder
    targets, dialogues = following(previous), len(inputs["src_tokens"])
    if model.training or len(previous) == dialogues:
        layout = Layout(previous != PAD)  # first, as it waits for a GPU
    else:
        layout = SharedStarts(targets.unflatten(0, (dialogues, -1)))
    memory, source, table = encode(model.encoder, inputs)
    words, table = _LookUp.apply(table, layout.pack(previous))
    x = embed(decoder, words, layout.positions())
    for layer in decoder.layers:
        watched = attention and layer is decoder.layers[-1]
        x, weights = _run(decoder, _decoder_layer, layer, x, layout, memory, source, watched)
    return Taught(layout, layout.pack(targets), x, weights, table)


def encode(encoder: Module, inputs: dict[str, Tensor]) -> tuple[Tensor, Layout, Tensor]:
    """The encoder's states, their layout, and the word table."""
    src_tokens = inputs["src_tokens"]
    layout = Layout(src_tokens != PAD)
    tokens = layout.pack(src_tokens)
    chunks = layout.chunks(tokens)
    words, table = _LookUp.apply(encoder.embed_tokens.weight, tokens)
    words = encoder.marked(words, inputs.get("src_tags"), inputs.get("src_turns"), layout)
    x = embed(encoder, words, chunks.positions())
    for layer in encoder.layers:
        x = _run(encoder, _encoder_layer, layer, x, chunks)
    return x, layout, table


def embed(stack: Module, words: Tensor, positions: Tensor) -> Tensor:
    # Not by indexing, whose gradient several threads add up in no fixed order.
    x = words + F.embedding(positions + PAD + 1, stack.embed_positions.weight)
    return dropout(stack.layernorm_embedding(x), _rate(stack.dropout_module))


def fuse(*projections: nn.Linear) -> tuple[Tensor, Tensor]:
    """The weight and bias that do several projections in one product."""
    return torch.cat([p.weight for p in projections]), torch.cat([p.bias for p in projections])


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """For few rows a CPU is up to twice as fast with the weight on the left."""
    rows = x.flatten(0, -2)
    if not x.is_cpu or len(rows) > _FEW_ROWS:
        return F.linear(x, weight, bias)
    product = weight @ rows.T if bias is None else torch.addmm(bias[:, None], weight, rows.T)
    return product.T.contiguous().unflatten(0, x.shape[:-1])


def project(x: Tensor, *projections: Module) -> Tensor:
    if not parametrize.is_parametrized(projections[0]):
        first = projections[0]
        return linear(x, *fuse(*projections) if projections[1:] else (first.weight, first.bias))
    parts = ((each.parametrizations.weight, each.bias) for each in projections)
    return torch.cat([linear(x, w.original, bias) + w[0].change(x) for w, bias in parts], -1)


def split_heads(x: Tensor, attention: Module) -> tuple[Tensor, ...]:
    """[rows, length, parts * width] to one [rows, heads, length, head width] for each part."""
    parts = x.unflatten(2, (-1, attention.num_heads, attention.head_dim)).unbind(2)
    return tuple(part.transpose(1, 2) for part in parts)


def memory_heads(attention: Module, memory: Tensor, source: Layout) -> tuple[Tensor, ...]:
    """The keys and values of the encoder's states."""
    projected = project(memory, attention.k_proj, attention.v_proj)
    return split_heads(source.pad(projected), attention)


def attend(
    attention: Module, q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, causal: bool = False
) -> Tensor:
    """[rows, queries, width], before the output projection."""
    rate = _rate(attention.dropout_module)
    if rate and q.device.type == "cpu":  # SDPA has no fused dropout there
        if causal:
            mask = torch.ones(q.size(2), k.size(2), dtype=torch.bool).tril_()
        mixed = dropout(_weights(attention, q, k, mask), rate) @ v
    else:
        with sdpa_kernel(_KERNELS) if q.is_cuda else nullcontext():
            mixed = F.scaled_dot_product_attention(q, k, v, mask, rate, causal)
    return mixed.transpose(1, 2).flatten(2)


def add_and_norm(layer: Module, norm: Module, x: Tensor, update: Tensor) -> Tensor:
    return norm(x + dropout(update, _rate(layer.dropout_module)))


def feed_forward(layer: Module, x: Tensor) -> Tensor:
    hidden = dropout(F.gelu(project(x, layer.fc1)), _rate(layer.activation_dropout_module))
    return add_and_norm(layer, layer.final_layer_norm, x, project(hidden, layer.fc2))


def _weights(attention: Module, q: Tensor, k: Tensor, mask: Tensor | None) -> Tensor:
    scores = (q * attention.scaling) @ k.transpose(2, 3)
    if mask is not None:
        scores += torch.where(mask, 0.0, -math.inf)
    return scores.softmax(3)


def _self_attention(layer: Module, x: Tensor, layout: Layout, causal: bool) -> Tensor:
    attention = layer.self_attn
    projected = project(x, attention.q_proj, attention.k_proj, attention.v_proj)
    q, k, v = split_heads(layout.pad(projected), attention)
    mixed = layout.pack(attend(attention, q, k, v, None if causal else layout.key_mask, causal))
    return add_and_norm(layer, layer.self_attn_layer_norm, x, project(mixed, attention.out_proj))


def _encoder_layer(layer: Module, x: Tensor, layout: Layout) -> Tensor:
    return feed_forward(layer, _self_attention(layer, x, layout, causal=False))


def _decoder_layer(
    layer: Module, x: Tensor, layout: Layout, memory: Tensor, source: Layout, watched: bool
) -> tuple[Tensor, Tensor | None]:
    """The new states and, if `watched`, the mean of the heads' attention to the source."""
    x = _self_attention(layer, x, layout, causal=True)
    attention = layer.encoder_attn
    queries = layout.pad(project(x, attention.q_proj))
    # A dialogue's summaries stand end to end here, and share its keys and values.
    (q,) = split_heads(queries.view(len(source.real), -1, queries.size(2)), attention)
    k, v = memory_heads(attention, memory, source)
    mixed = layout.pack(attend(attention, q, k, v, source.key_mask))
    x = add_and_norm(layer, layer.encoder_attn_layer_norm, x, project(mixed, attention.out_proj))
    if not watched:
        return feed_forward(layer, x), None
    weights = _weights(attention, q, k, source.key_mask).mean(1)
    return feed_forward(layer, x), weights.view(*layout.real.shape, -1)


def _run(stack: Module, block: Callable[..., Any], *inputs: object) -> Any:
    if stack.cfg.checkpoint_activations and torch.is_grad_enabled():
        return checkpoint(block, *inputs, use_reentrant=False)
    return block(*inputs)


def _rate(module: Module) -> float:
    return module.p if module.training else 0.0
