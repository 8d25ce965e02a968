"""`--arch whoru_pgn`, `whoru_copy_transformer` and `whoru_dynamicconv`"""

from argparse import ArgumentParser
from typing import Any

import torch
from fairseq.dataclass.utils import gen_parser_from_dataclass, merge_with_parent
from fairseq.models import FairseqEncoderDecoderModel, register_model
from omegaconf import DictConfig
from torch import Tensor, nn

from fairseq_whoru.encoding.subwords import PAD
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.models.scratch import glove, recurrent, stacks
from fairseq_whoru.models.scratch.config import PointerGeneratorConfig, ScratchConfig, StackConfig
from fairseq_whoru.models.scratch.decoder import ScratchDecoder
from fairseq_whoru.models.scratch.encoder import POSITION_WIDTH, ScratchEncoder
from fairseq_whoru.models.scratch.stepwise import ScratchStepper
from fairseq_whoru.models.taught import Taught, Teachable, following
from fairseq_whoru.option import flag


class ScratchModel(Teachable, FairseqEncoderDecoderModel):
    options: type[ScratchConfig]
    copies = True

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        gen_parser_from_dataclass(parser, cls.options())

    @staticmethod
    def bodies(cfg: Any, input_width: int) -> tuple[nn.Module, nn.Module]:
        raise NotImplementedError

    @classmethod
    def build_model(cls, cfg: DictConfig, task: Any, from_checkpoint: bool = False) -> Any:
        """GloVe's width is written into `cfg`, to be saved."""
        subwords, dictionary = task.encoder.subwords, task.source_dictionary
        settings = merge_with_parent(cls.options(), cfg, remove_missing=True)
        if task.encoder.fit.prompt:
            raise WhoruError("prompt tuning needs a pretrained BART")
        if sizes := [name for name, size in settings.items() if type(size) is int and size < 1]:
            raise WhoruError(f"{flag(sizes[0])} must be at least 1")
        if settings.glove and not from_checkpoint:
            table = glove.word_table(settings.glove, subwords.spellings(range(len(dictionary))))
            cfg.embed_dim = settings.embed_dim = table.size(1)
        else:
            table = torch.randn(len(dictionary), settings.embed_dim)
        words = nn.Embedding.from_pretrained(table * settings.embed_dim**-0.5, freeze=False)
        encoder, decoder = cls.bodies(settings, settings.embed_dim + POSITION_WIDTH * settings.sufm)
        joins_words = cls.copies and subwords.has_whole_words
        model = cls(
            ScratchEncoder(settings, dictionary, words, encoder, joins_words),
            ScratchDecoder(settings, dictionary, words, decoder, cls.copies, joins_words),
        )
        model.joins_words = joins_words
        model.sufm, model.coverage_weight = settings.sufm, settings.get("coverage_weight", 0)
        return model

    def logits(self, **net_input: Tensor) -> tuple[Tensor, dict[str, Any]]:
        taught = self.teach(net_input)
        pad = taught.layout.pad
        return pad(taught.log_probabilities()), {"wanted": pad(taught.wanted, PAD), "attn": None}

    def get_targets(self, sample: Any, net_output: tuple[Tensor, dict[str, Any]]) -> Tensor:
        return net_output[1]["wanted"]

    def teach(self, inputs: dict[str, Tensor], attention: bool = False) -> Taught:
        src_tokens, previous = inputs["src_tokens"], inputs["prev_output_tokens"]
        source = self.encoder.joined(src_tokens, src_tokens)
        target = self.encoder.joined(following(previous), src_tokens)
        memory = self.encoder.read(source, inputs["src_tags"], inputs["src_turns"])
        read = torch.cat([previous[:, :1], target.words[:, :-1]], 1)
        states, gate, weights = self.decoder.run(read, memory)

        pack, real = target.layout.pack, target.layout.real
        dialogue = real.nonzero()[:, 0] // (len(previous) // len(src_tokens))
        states = pack(states)
        mixture = self.decoder.mix(states, pack(gate), pack(weights), source.words[dialogue])
        taught = Taught(target.spelt, pack(target.words), states, None, mixture=mixture)
        if self.coverage_weight:  # equation 2 of the WHORU paper
            repeated = torch.minimum(weights, weights.cumsum(1) - weights).sum(2)
            taught.coverage_loss = self.coverage_weight * (repeated * real).sum(1)
        if attention:
            by_dialogue = target.spread(weights).view(len(src_tokens), -1, weights.size(2))
            spelt = source.spread(by_dialogue.transpose(1, 2)).transpose(1, 2)
            taught.attention = spelt.reshape(*previous.shape, -1)
        return taught

    def stepper(self) -> ScratchStepper:
        return ScratchStepper(self)


@register_model("whoru_pgn", dataclass=PointerGeneratorConfig)
class PointerGenerator(ScratchModel):
    options = PointerGeneratorConfig

    def upgrade_state_dict_named(self, state_dict: dict[str, Tensor], name: str) -> None:
        """Coverage can be turned on for the end of training, as See et al. do."""
        key = "decoder.body.top.attention.covered"
        if self.coverage_weight:
            state_dict.setdefault(key, torch.zeros_like(self.get_parameter(key)))
        else:
            state_dict.pop(key, None)

    @staticmethod
    def bodies(cfg: Any, input_width: int) -> tuple[nn.Module, nn.Module]:
        return (
            recurrent.RecurrentEncoder(cfg, input_width),
            recurrent.RecurrentDecoder(cfg, input_width),
        )


@register_model("whoru_copy_transformer", dataclass=StackConfig)
class CopyTransformer(ScratchModel):
    options = StackConfig
    bodies = staticmethod(stacks.transformer)


@register_model("whoru_dynamicconv", dataclass=StackConfig)
class DynamicConv(ScratchModel):
    options = StackConfig
    bodies = staticmethod(stacks.dynamic_conv)
    copies = False


ARCHS: dict[str, type[ScratchModel]] = {
    "whoru_pgn": PointerGenerator,
    "whoru_copy_transformer": CopyTransformer,
    "whoru_dynamicconv": DynamicConv,
}
