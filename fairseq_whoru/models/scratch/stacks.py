"""fairseq's own Transformer and DynamicConv layers, as bodies."""

from argparse import Namespace

import torch
from fairseq.models import lightconv
from fairseq.models.transformer import TransformerConfig
from fairseq.modules import SinusoidalPositionalEmbedding
from fairseq.modules.transformer_layer import (
    TransformerDecoderLayerBase,
    TransformerEncoderLayerBase,
)
from torch import Tensor, nn

from fairseq_whoru.errors import WhoruError
from fairseq_whoru.models.scratch.config import StackConfig
from fairseq_whoru.models.scratch.decoder import IncrementalState
from fairseq_whoru.models.scratch.encoder import Memory

_KERNELS = (3, 7, 15, 31)  # by layer, and the last from there on (Wu et al. 2019)


class _Stack(nn.Module):
    def __init__(self, cfg: StackConfig, input_width: int, layers: list[nn.Module]) -> None:
        super().__init__()
        self.input_width, self.width = input_width, int(cfg.width)
        self.widen, self.layers = nn.Linear(input_width, cfg.width), nn.ModuleList(layers)
        self.norm = nn.LayerNorm(cfg.width)

    def _first_states(self, x: Tensor, steps: int) -> Tensor:
        """[length, rows, width], as fairseq's layers take them."""
        table = SinusoidalPositionalEmbedding.get_embedding(steps + x.size(1), self.width)
        return (self.widen(x) + table[steps:].to(x)).transpose(0, 1)


class StackEncoder(_Stack):
    def forward(self, x: Tensor, real: Tensor) -> Memory:
        x = self._first_states(x, 0)
        for layer in self.layers:
            x = layer(x, ~real)
        return {"states": self.norm(x).transpose(0, 1)}


class StackDecoder(_Stack):
    """The attention that it returns, for copying and for SUFM, is one more head on top."""

    def __init__(
        self, cfg: StackConfig, input_width: int, layers: list[nn.Module], kernel: int = 1
    ) -> None:
        super().__init__(cfg, input_width, layers)
        self.kernel = kernel  # the widest
        self.query = nn.Linear(cfg.width, cfg.width)

    def forward(
        self, x: Tensor, memory: Memory, steps: int, state: IncrementalState | None
    ) -> tuple[Tensor, Tensor]:
        copies, length = len(x) // len(memory["real"]), x.size(1)
        source, real = (memory[name].repeat_interleave(copies, 0) for name in ("states", "real"))
        if state is None:  # on fewer steps, fairseq would normalize a part of the kernel alone
            x = nn.functional.pad(x, (0, 0, 0, max(0, self.kernel - length)))
        x, future = self._first_states(x, steps), x.new_full((length, length), -torch.inf).triu(1)
        for layer in self.layers:
            needs_mask = state is None and isinstance(layer, TransformerDecoderLayerBase)
            mask = {"self_attn_mask": future} if needs_mask else {}
            x = layer(x, source.transpose(0, 1), ~real, state, **mask)[0]
        x = self.norm(x[:length]).transpose(0, 1)
        scores = self.query(x) @ source.transpose(1, 2) * self.width**-0.5
        weights = scores.masked_fill(~real[:, None], -torch.inf).softmax(2, dtype=torch.float32)
        return x + weights.to(x.dtype) @ source, weights


def transformer(cfg: StackConfig, input_width: int) -> tuple[StackEncoder, StackDecoder]:
    settings = TransformerConfig.from_namespace(_settings(cfg))
    encoder, decoder = (
        [kind(settings) for _ in range(cfg.layers)]
        for kind in (TransformerEncoderLayerBase, TransformerDecoderLayerBase)
    )
    return StackEncoder(cfg, input_width, encoder), StackDecoder(cfg, input_width, decoder)


def dynamic_conv(cfg: StackConfig, input_width: int) -> tuple[StackEncoder, StackDecoder]:
    kernels = [_KERNELS[min(layer, len(_KERNELS) - 1)] for layer in range(cfg.layers)]
    settings = _settings(cfg)
    encoder, decoder = (
        [kind(settings, kernel_size=kernel) for kernel in kernels]
        for kind in (lightconv.LightConvEncoderLayer, lightconv.LightConvDecoderLayer)
    )
    for layer in (*encoder, *decoder):
        layer.conv.conv_bias = None  # never used, which training on several GPUs does not allow
    return (
        StackEncoder(cfg, input_width, encoder),
        StackDecoder(cfg, input_width, decoder, max(kernels)),
    )


def _settings(cfg: StackConfig) -> Namespace:
    width, heads = int(cfg.width), int(cfg.heads)
    if width % heads:
        raise WhoruError(f"--width {width} must be a multiple of --heads {heads}")
    side = {"embed_dim": width, "conv_dim": width, "ffn_embed_dim": 4 * width}
    side |= {"attention_heads": heads, "normalize_before": True, "glu": True}
    return Namespace(
        **{f"{name}_{key}": size for name in ("encoder", "decoder") for key, size in side.items()},
        **dict.fromkeys(("encoder_conv_type", "decoder_conv_type"), "dynamic"),
        **dict.fromkeys(("attention_dropout", "relu_dropout", "input_dropout"), 0.0),
        **dict.fromkeys(("dropout", "weight_dropout"), float(cfg.dropout)),
        weight_softmax=True,
    )
