"""`--task whoru_summarization`"""

import logging
import math
from argparse import ArgumentParser
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from fairseq.tasks import FairseqTask, register_task
from fairseq.utils import apply_to_sample
from omegaconf import DictConfig
from torch import Tensor

from fairseq_whoru.checkpoints import STATE_KEY, TASK
from fairseq_whoru.decoding.beam import Hypothesis
from fairseq_whoru.decoding.generators import Generator
from fairseq_whoru.encoding.encoder import DialogueEncoder
from fairseq_whoru.encoding.fitting import Fit, cut_targets
from fairseq_whoru.encoding.folder import PreparedFolder
from fairseq_whoru.encoding.injection import Ints, Source
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.models import starting
from fairseq_whoru.models.low_rank import merge_low_rank
from fairseq_whoru.models.packed import CPU_TOKENS_AT_ONCE
from fairseq_whoru.models.scratch.model import ARCHS as SCRATCH_ARCHS
from fairseq_whoru.models.scratch.whole_words import word_starts
from fairseq_whoru.option import flag
from fairseq_whoru.tasks.command_line import adopt_parser
from fairseq_whoru.tasks.config import WhoruTaskConfig, fit_of, search_of
from fairseq_whoru.tasks.dataset import Batch, DialogueDataset, TypedDataset, split_batch
from fairseq_whoru.tasks.precision import bfloat16_pays
from fairseq_whoru.tasks.text import SubwordDictionary, show_real_names, typed_dialogues

logger = logging.getLogger(__name__)


@register_task(TASK, dataclass=WhoruTaskConfig)
class WhoruSummarizationTask(FairseqTask):
    cfg: WhoruTaskConfig

    def __init__(self, cfg: WhoruTaskConfig, from_checkpoint: bool = False) -> None:
        super().__init__(cfg)
        self.target_positions = cfg.max_target_positions
        self._trained = False  # whether the encoder is a checkpoint's
        self._typed_batches: deque[Batch] = deque()

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        adopt_parser(parser)

    @cached_property
    def folder(self) -> PreparedFolder:
        return PreparedFolder(str(self.cfg.data))

    @cached_property
    def encoder(self) -> DialogueEncoder:
        """The folder's, until a checkpoint brings its own."""
        folder = self.folder
        return DialogueEncoder(
            folder.subwords, folder.resolver, fit_of(self.cfg, Fit()), folder.enhanced
        )

    @cached_property
    def _dictionary(self) -> SubwordDictionary:
        return SubwordDictionary(self.encoder.subwords)

    @property
    def source_dictionary(self) -> SubwordDictionary:
        return self._dictionary

    target_dictionary = source_dictionary

    def build_bpe(self, args: Any) -> SubwordDictionary:
        return self._dictionary

    def state_dict(self) -> dict[str, Any]:
        return {STATE_KEY: self.encoder.to_state()}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        encoder = DialogueEncoder.from_state(state_dict[STATE_KEY], "the checkpoint")
        if "encoder" in vars(self):  # the folder's, or that of an ensemble's first checkpoint
            encoder.subwords.check_same(self.encoder.subwords)
        self.encoder = replace(encoder, fit=fit_of(self.cfg, encoder.fit))
        self._trained = True

    def build_model(self, cfg: DictConfig, from_checkpoint: bool = False) -> Any:
        if scratch := SCRATCH_ARCHS.get(cfg._name):
            model = scratch.build_model(cfg, self, from_checkpoint)
        else:
            model = (starting.for_decoding if from_checkpoint else starting.for_training)(cfg, self)
        source_positions, target_positions = model.max_positions()
        self.encoder = self.encoder.with_fit(
            positions=min(self.encoder.fit.positions, source_positions)
        )
        self.target_positions = min(self.target_positions, target_positions)
        return model

    def load_dataset(self, split: str, combine: bool = False, **unused: Any) -> None:
        folder, encoder = self.folder, self.encoder
        encoder.subwords.check_same(folder.subwords)
        if folder.resolver != encoder.resolver and encoder.fit.persons:
            logger.warning(
                "%s was prepared with the %s resolver, the model trained with %s",
                *(folder.path, folder.resolver, encoder.resolver),
            )
        if folder.enhanced != encoder.enhanced:
            raise WhoruError(f"{folder.path} and the model differ in whoru prepare's --enhanced")
        sources = encoder.fit.apply(folder.sources(split, encoder.fit.stand_ins), split)
        targets = folder.targets(split, encoder.fit.stand_ins)
        self.datasets[split] = self.dataset_of(sources, targets, split)
        logger.info("%s: loaded all %d dialogues", split, len(sources))
        if split == self.cfg.train_subset and not self._trained:
            # A model can be trusted with half as much again as all but its rarest dialogues had.
            usual = np.quantile([source.chunks for source in sources], 0.99, method="lower")
            self.encoder = encoder.with_fit(chunks_at_once=int(1.5 * usual))

    def dataset_of(
        self, sources: Sequence[Source], targets: Sequence[Ints] | None, name: str
    ) -> DialogueDataset:
        limit = self.target_positions
        if long := sum(len(target) > limit for target in targets or ()):
            logger.warning("%s: %d summaries exceed %d tokens and were cut", name, long, limit)
        return DialogueDataset(sources, targets and cut_targets(targets, limit))

    def filter_indices_by_size(self, indices: Ints, *limits: Any) -> Ints:
        """No dialogue is dropped, since all were fitted when they were loaded.

        This is also where `--num-shards` takes effect, which fairseq-generate accepts and ignores.
        """
        if self.cfg.num_shards > len(indices):
            raise WhoruError(f"--num-shards exceeds the number of dialogues, {len(indices)}")
        return indices[self.cfg.shard_id :: self.cfg.num_shards]

    def train_step(
        self,
        sample: Batch,
        model: Any,
        criterion: Any,
        optimizer: Any,
        update_num: int,
        ignore_grad: bool = False,
    ) -> tuple[Tensor, int, dict[str, Any]]:
        sample = _in_words(sample, model)
        if self.cfg.no_fast_path:
            return super().train_step(sample, model, criterion, optimizer, update_num, ignore_grad)
        tokens = sample["net_input"]["src_tokens"]
        in_parts = tokens.is_cpu and model.is_bart
        parts = math.ceil(tokens.numel() / CPU_TOKENS_AT_ONCE) if in_parts else 1
        log: Counter[str] = Counter()
        for part in split_batch(sample, parts):
            with self._autocast(model, part):
                loss, _, part_log = criterion(model, part)
            optimizer.backward(loss * 0 if ignore_grad else loss)
            log.update(part_log)
        return loss, log["sample_size"], dict(log)

    def valid_step(self, sample: Batch, model: Any, criterion: Any) -> tuple[Tensor, int, Any]:
        if sample["target"] is None:
            raise WhoruError(f"{self.cfg.data}: that split has no summaries to validate on")
        with self._autocast(model, sample):
            return super().valid_step(_in_words(sample, model), model, criterion)

    def _autocast(self, model: Any, sample: Batch) -> torch.autocast:
        device, precision = sample["id"].device, str(self.cfg.precision)
        width = model.encoder.embed_tokens.embedding_dim
        low = precision == "bfloat16" or (precision == "auto" and bfloat16_pays(device, width))
        low = low and model.is_bart and not self.cfg.no_fast_path
        return torch.autocast(device.type, torch.bfloat16, low)

    def settle_weights(self, models: Sequence[Any]) -> None:
        """For decoding, where "auto" on a CPU stays float32 so that results can be reproduced."""
        weight, precision = models[0].encoder.embed_tokens.weight, str(self.cfg.precision)
        on_fast_gpu = weight.is_cuda and bfloat16_pays(weight.device, weight.size(1))
        for model in (each for each in models if each.is_bart):
            merge_low_rank(model)
            if precision == "bfloat16" or (precision == "auto" and on_fast_gpu):
                model.bfloat16()

    def build_generator(self, models: Sequence[Any], args: Any, **extra: Any) -> Any:
        self.settle_weights(models)
        stock = super().build_generator(models, args, **extra)
        _check_searchable(models, args)
        if getattr(args, "score_reference", False):
            return stock
        fast = not (self.cfg.no_fast_path or getattr(args, "retain_dropout", False))
        return Generator(stock, search_of(self.cfg, args), self.encoder, fast)

    def inference_step(
        self,
        generator: Any,
        models: Sequence[Any],
        sample: Batch,
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> list[list[Hypothesis]]:
        batch, device = sample, sample["net_input"]["src_tokens"].device
        if "src_tags" not in sample["net_input"] and self._typed_batches:
            batch = apply_to_sample(lambda x: x.to(device), self._typed_batches.popleft())
        found = list(super().inference_step(generator, models, batch, prefix_tokens, constraints))
        if "sources" in batch and (self.encoder.fit.stand_ins or self.encoder.fit.prompt):
            show_real_names(sample, batch["sources"], found, self.encoder.subwords)
        return found

    def get_interactive_tokens_and_lengths(
        self, lines: Sequence[str], encode_fn: Any
    ) -> tuple[list[Source], list[int]]:
        sources = self.encoder.encode(typed_dialogues(lines), "the input")
        return sources, [len(source.tokens) for source in sources]

    def build_dataset_for_inference(
        self, src_tokens: Sequence[Source], src_lengths: Any, constraints: Tensor | None = None
    ) -> DialogueDataset:
        return TypedDataset(src_tokens, constraints, self._typed_batches)


def _in_words(sample: Batch, model: Any) -> Batch:
    """A pointer writes an unknown word in one step, however many bytes spell it."""
    if not model.joins_words:
        return sample
    return sample | {"ntokens": int(word_starts(sample["target"]).sum())}


def _check_searchable(models: Sequence[Any], args: Any) -> None:
    if len({model.joins_words for model in models}) > 1:
        raise WhoruError("with --tokenizer words, all models of an ensemble must copy, or none")
    if getattr(args, "print_alignment", None) and not all(model.is_bart for model in models):
        raise WhoruError("--print-alignment is for BART; whoru report draws any model's attention")
    for name in ("score_reference", "prefix_size", "constraints"):
        if getattr(args, name, None) and models[0].joins_words:
            raise WhoruError(f"{flag(name)} does not work with a pointer over --tokenizer words")
