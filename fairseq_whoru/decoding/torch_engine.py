"""A checkpoint run by the same task and generator as fairseq-generate's."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq import checkpoint_utils, utils
from numpy.typing import NDArray
from omegaconf import OmegaConf

from fairseq_whoru.checkpoints import TASK, read_checkpoint
from fairseq_whoru.decoding import int8, scoring
from fairseq_whoru.decoding.generators import Generator
from fairseq_whoru.decoding.settings import NARROWEST_ON_CPU, Search
from fairseq_whoru.encoding.encoder import DialogueEncoder
from fairseq_whoru.encoding.fitting import Fit
from fairseq_whoru.encoding.injection import TAGS, Source
from fairseq_whoru.encoding.subwords import BOS, EOS, Subwords
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.model_source import ModelSource
from fairseq_whoru.models.bart_config import WhoruBartConfig
from fairseq_whoru.tasks.config import WhoruTaskConfig
from fairseq_whoru.tasks.precision import bfloat16_pays
from fairseq_whoru.tasks.summarization import WhoruSummarizationTask


class TorchEngine:
    def __init__(self, source: ModelSource, precision: str, cpu: bool, search: Search) -> None:
        model, self._task = (_ours if source.is_ours else _plain_bart)(source.name, precision)
        self._search = search
        self._gpu = torch.cuda.is_available() and not cpu
        self._model = model.eval().to("cuda" if self._gpu else "cpu")
        self._task.settle_weights([self._model])
        table = model.encoder.embed_tokens.weight
        self._width = table.size(1)
        # Samples cannot run in int8, so this is the fastest that "auto" can be for them.
        sampled = precision == "auto" and search.best and model.is_bart
        if sampled and bfloat16_pays(table.device, self._width):
            model.bfloat16()
        self.encoder: DialogueEncoder = self._task.encoder

    @cached_property
    def generator(self) -> Generator:
        return self._task.build_generator([self._model], Namespace(**asdict(self._search)))

    def log_probabilities(
        self, sources: Sequence[Source], summaries: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        return scoring.log_probabilities(self._model, self.encoder.subwords, sources, summaries)

    @torch.no_grad()
    def attention(self, source: Source, words: Sequence[int]) -> NDArray[np.float32]:
        """[words, source tokens]: the cross-attention of the step that writes each word."""
        dataset = self._task.dataset_of([source], [np.array([BOS, *words, EOS])], "the summary")
        inputs = dataset.collater([0])["net_input"]
        inputs = utils.move_to_cuda(inputs) if self._gpu else inputs
        return self._model.teach(inputs, attention=True).attention[0, 1:-1].float().cpu().numpy()

    def tag_embeddings(self) -> NDArray[np.float32] | None:
        table = self._model.encoder.embed_tags
        return None if table is None else table[: len(TAGS)].detach().float().cpu().numpy().copy()

    def gains_from_int8(self) -> bool:
        return self._model.is_bart and not self._gpu and self._width >= NARROWEST_ON_CPU

    def convert_to_int8(self, folder: Path) -> int8.Engine:
        from fairseq_whoru.decoding.int8_export import export

        if not self._model.is_bart:
            raise WhoruError("--precision int8 is for BART alone")
        return int8.Engine.convert(
            folder,
            self.encoder,
            {"longest_summary": self._model.max_decoder_positions() - 2, "width": self._width},
            partial(export, self._model, self.encoder.subwords),
        )


def _ours(checkpoint: str, precision: str) -> tuple[Any, WhoruSummarizationTask]:
    read_checkpoint(checkpoint)
    overrides = {"precision": precision, "no_fast_path": False}
    try:
        (model,), _, task = checkpoint_utils.load_model_ensemble_and_task([checkpoint], overrides)
    except RuntimeError as error:
        if "state_dict" not in str(error):
            raise
        raise WhoruError(f"{checkpoint}: its weights do not fit its settings") from error
    return model, task


def _plain_bart(name: str, precision: str) -> tuple[Any, WhoruSummarizationTask]:
    """It reads the dialogue as it was written, with no referents and no stand-ins."""
    task = WhoruSummarizationTask(WhoruTaskConfig(TASK, precision=precision))
    task.encoder = DialogueEncoder(Subwords.load(name), "rules", Fit(persons=()))
    cfg = WhoruBartConfig("whoru_bart", pretrained=name, no_tag_embedding=True)
    return task.build_model(OmegaConf.create(asdict(cfg))), task
