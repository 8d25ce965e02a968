"""The task's generator: our fast search where it covers the options, else fairseq's own."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from fairseq import utils
from fairseq.search import BeamSearch
from fairseq.sequence_generator import SequenceGenerator
from torch import Tensor

from fairseq_whoru.decoding import consensus, scoring, stages
from fairseq_whoru.decoding.beam import Hypothesis, beam_search
from fairseq_whoru.decoding.sampling import sample
from fairseq_whoru.decoding.settings import CHAT_TOKENS, Search
from fairseq_whoru.encoding.encoder import DialogueEncoder
from fairseq_whoru.encoding.injection import Source
from fairseq_whoru.encoding.subwords import BOS, EOS
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.models.scratch import whole_words
from fairseq_whoru.tasks.dataset import Batch, DialogueDataset, select_rows, split_batch
from fairseq_whoru.tasks.presets import decoding_batch_tokens

Hypotheses = list[list[Hypothesis]]  # for each dialogue, the best first


class Generator:
    eos = EOS  # fairseq's commands read this

    def __init__(
        self, stock: SequenceGenerator, search: Search, encoder: DialogueEncoder, fast: bool
    ) -> None:
        """`stock` holds the models and every option that `search` does not."""
        self.stock, self._search, self._encoder = stock, search, encoder
        self._models = list(stock.model.models)
        self._device = self._models[0].encoder.embed_tokens.weight.device
        self._joins_words = self._models[0].joins_words
        stock.token_indices_to_suppress = torch.tensor([BOS])
        self.fast = (
            fast
            and type(stock) is SequenceGenerator
            and type(stock.search) is BeamSearch
            and len(self._models) == 1
            and stock.lm_model is None
            and 2 * stock.beam_size <= stock.vocab_size
        )
        if self.fast:
            self._decoder = self._models[0].stepper()
        elif search.best:
            raise WhoruError("--best needs one model, plain beam search and the fast path")

    @torch.no_grad()
    def generate(
        self,
        models: Sequence[Any],
        batch: Batch,
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> Hypotheses:
        extras = {"prefix_tokens": prefix_tokens, "constraints": constraints}
        return self._generate(batch | extras, self._search)

    def summarize(self, sources: Sequence[Source], search: Search) -> list[list[int]]:
        """The best summary of each source, batched by length."""
        return [ranked[0]["tokens"].tolist() for ranked in self.hypotheses(sources, search)]

    @torch.no_grad()
    def hypotheses(self, sources: Sequence[Source], search: Search) -> Hypotheses:
        dataset, found = DialogueDataset(sources), {}
        if not sources:
            return []
        limit = decoding_batch_tokens(self._device.type == "cuda", search.best)
        for rows in dataset.batch_by_size(dataset.ordered_indices(), limit):
            batch = utils.apply_to_sample(lambda x: x.to(self._device), dataset.collater(rows))
            for row, ranked in zip(rows, self._generate(batch, search), strict=True):
                found[row] = ranked
        return [found[row] for row in range(len(sources))]

    def _generate(self, batch: Batch, search: Search) -> Hypotheses:
        """Long dialogues go one by one, since each has lengths of its own."""
        fit, sources = self._encoder.fit, batch.get("sources", ())
        found = {}
        for row, source in enumerate(sources):
            if source.is_empty:
                found[row] = [_unscored([BOS, EOS], 0.0)]
            elif stages.needs_stages(source, fit):
                tokens = stages.in_stages(source, fit, search, self.summarize)
                found[row] = [_unscored(tokens, math.nan)]
            elif len(source.tokens) > CHAT_TOKENS:
                alone = select_rows(batch, [row])
                (found[row],) = self._within_memory(alone, search, len(source.tokens))
        if not found:
            return self._within_memory(batch, search, 0)
        if rest := [row for row in range(len(sources)) if row not in found]:
            found |= zip(
                rest, self._within_memory(select_rows(batch, rest), search, 0), strict=True
            )
        return [found[row] for row in range(len(sources))]

    def _within_memory(self, batch: Batch, search: Search, size: int) -> Hypotheses:
        """A batch that exhausts the memory is halved."""
        try:
            return self._run(batch, search, size)
        except RuntimeError as error:
            exhausted = isinstance(error, torch.OutOfMemoryError) or "allocate memory" in str(error)
            if not exhausted:
                raise
            if len(batch["net_input"]["src_tokens"]) == 1:
                raise WhoruError("out of memory on one dialogue; try a smaller --beam") from error
        # Only here, past the handler, has the failed attempt's memory been freed.
        halves = split_batch(batch, 2)
        return [ranked for half in halves for ranked in self._within_memory(half, search, size)]

    def _run(self, batch: Batch, search: Search, size: int) -> Hypotheses:
        stock, inputs = self.stock, batch["net_input"]
        least, most = (min(bound, stock.max_len - 2) for bound in search.bounds(size))
        stock.min_len, stock.max_len_b = least + 1, most + 1  # the opening <s> does not count
        source, prefix = inputs["src_tokens"], batch.get("prefix_tokens")
        if not self.fast or prefix is not None:
            if prefix is None:
                prefix = source.new_full((len(source), 1), BOS)
            forced = {"prefix_tokens": prefix, "constraints": batch.get("constraints")}
            return self._spelt(stock.generate(self._models, batch, **forced), source)

        state = self._decoder.start(inputs, stock.beam_size)
        if not search.best:
            return self._spelt(beam_search(stock, self._decoder, state, source), source)
        count, blocked = consensus.SAMPLES, search.no_repeat_ngram_size
        copy = state.fork(count)
        found = beam_search(stock, self._decoder, state, source)
        drawn = sample(self._decoder, copy, source, count, (least, most), blocked)
        beams = ([hypothesis["tokens"].tolist() for hypothesis in ranked] for ranked in found)
        pools = [own + samples for own, samples in zip(beams, drawn, strict=True)]
        pools = list(map(self._spell, pools, source))
        return self._by_consensus(pools, batch["sources"], search.check)

    def _spelt(self, found: Hypotheses, src_tokens: Tensor) -> Hypotheses:
        if self._joins_words:
            for ranked, source in zip(found, src_tokens, strict=True):
                written = [hypothesis["tokens"].tolist() for hypothesis in ranked]
                for hypothesis, tokens in zip(ranked, self._spell(written, source), strict=True):
                    hypothesis["tokens"] = torch.tensor(tokens)
        return list(found)

    def _spell(self, written: list[list[int]], source: Tensor) -> list[list[int]]:
        """With the unknown words that a pointer copied in bytes again."""
        return whole_words.spell(written, source.tolist()) if self._joins_words else written

    def _by_consensus(
        self, pools: list[list[list[int]]], sources: Sequence[Source], check: bool
    ) -> Hypotheses:
        """A pool holds the beams, then the samples."""
        subwords = self._encoder.subwords
        texts = [list(map(subwords.decode, pool)) for pool in pools]
        score = partial(scoring.log_probabilities, self._models[0], subwords, sources)
        count = consensus.SAMPLES
        ranked = [consensus.by_agreement(own[:-count], own[-count:]) for own in texts]
        if check:
            ranked = consensus.less_risk(ranked, [source.cast for source in sources], score)
        return [
            [_unscored(pool[own.index(text)], merit) for text, merit in merits.items()]
            for pool, own, merits in zip(pools, texts, ranked, strict=True)
        ]


def _unscored(tokens: list[int], merit: float) -> Hypothesis:
    """A hypothesis without the scores of its tokens."""
    return {
        "tokens": torch.tensor(tokens),
        "score": torch.tensor(merit * math.log(2)),  # fairseq's commands divide by this
        "positional_scores": torch.zeros(0),
        "alignment": None,
    }
