"""fairseq's label-smoothed cross-entropy, with every loss that training may add to it."""

from functools import cached_property
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.criterions.label_smoothed_cross_entropy import (
    LabelSmoothedCrossEntropyCriterion,
    label_smoothed_nll_loss,
)
from fairseq.logging import metrics
from torch import Tensor

from fairseq_whoru.criterions import contrast
from fairseq_whoru.criterions.config import TUNED, WhoruCriterionConfig
from fairseq_whoru.criterions.guidance import Guidance
from fairseq_whoru.criterions.rivals import Rivals
from fairseq_whoru.models.taught import Taught
from fairseq_whoru.tasks.dataset import Batch, grouped_targets

Losses = dict[str, Tensor]

_EXTRAS = ("margin", "rank", "r_drop", "coverage", "csu", "psu", "fact")


@register_criterion("whoru", dataclass=WhoruCriterionConfig)
class WhoruCriterion(LabelSmoothedCrossEntropyCriterion):
    def __init__(self, cfg: WhoruCriterionConfig, task: Any) -> None:
        super().__init__(
            task, cfg.sentence_avg, cfg.label_smoothing, cfg.ignore_prefix_size, cfg.report_accuracy
        )
        self.cfg = cfg

    def forward(
        self, model: Any, sample: Batch, reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        """Validation leaves the extra losses out, so that it compares across set-ups."""
        cfg = self.cfg
        extras: Losses = {}
        contrasts = bool(cfg.margin_weight or cfg.candidates or cfg.r_drop)
        guided = model.sufm or model.coverage_weight or cfg.fact_regularization
        if model.training and contrasts:
            loss, nll, extras = self._with_contrasts(model, sample)
        elif model.training and guided:
            taught = model(**sample["net_input"], teaching=True, attention=model.sufm)
            (loss, nll), extras = taught.loss(self.eps), self._guided(taught, sample, slice(None))
        elif self.report_accuracy or self.ignore_prefix_size or not reduce or self._plain:
            return super().forward(model, sample, reduce)
        else:
            loss, nll = model(**sample["net_input"], teaching=True).loss(self.eps)
        size = sample["nsentences"] if self.sentence_avg else sample["ntokens"]
        totals = {"loss": loss, "nll_loss": nll.sum(), **extras}
        log: dict[str, Any] = {name: total.detach().clone() for name, total in totals.items()}
        log |= {"ntokens": sample["ntokens"], "nsentences": len(sample["id"]), "sample_size": size}
        return sum(extras.values(), loss), size, log

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        super().reduce_metrics(logging_outputs)
        size = sum(log.get("sample_size", 0) for log in logging_outputs)
        for name in (f"{extra}_loss" for extra in _EXTRAS):
            if totals := [log[name] for log in logging_outputs if name in log]:
                metrics.log_scalar(name, sum(totals) / size, size, round=3)

    @property
    def _plain(self) -> bool:
        return bool(self.task.cfg.no_fast_path)

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self.cfg, self.task.encoder.subwords, self.task.target_positions)

    @cached_property
    def _guidance(self) -> Guidance:
        return Guidance(self.task)

    def _weight(self, name: str) -> float:
        return TUNED[name] if (given := getattr(self.cfg, name)) is None else float(given)

    def _guided(self, taught: Taught, sample: Batch, references: slice) -> Losses:
        """The losses on how the references, some of the rows that were taught, are written."""
        extras = {}
        if taught.coverage_loss is not None:
            extras["coverage_loss"] = taught.coverage_loss[references].sum()
        if taught.attention is not None:
            csu, psu = self._guidance.support_losses(sample, taught.attention[references])
            extras["csu_loss"] = self._weight("csu_weight") * csu
            extras["psu_loss"] = self._weight("psu_weight") * psu
        if self.cfg.fact_regularization:
            facts = self._guidance.fact_loss(sample, taught.layout.pad(taught.states)[references])
            extras["fact_loss"] = self._weight("fact_weight") * facts
        return extras

    def _with_contrasts(self, model: Any, sample: Batch) -> tuple[Tensor, Tensor, Losses]:
        cfg, passes = self.cfg, 2 if self.cfg.r_drop else 1
        references = sample["summaries"]
        rivals = map(self._rivals.of, sample["id"].tolist(), sample["sources"], references)
        groups = [
            [reference, *others] for reference, others in zip(references, rivals, strict=True)
        ]
        groups += [[reference] for reference in references] * (passes - 1)
        inputs = {key: torch.cat([value] * passes) for key, value in sample["net_input"].items()}
        inputs["prev_output_tokens"] = grouped_targets(groups)[0].to(sample["id"].device)
        taught = model(**inputs, teaching=True, attention=model.sufm)
        lprobs, layout, wanted = taught.log_probabilities(), taught.layout, taught.wanted

        real = layout.real.unflatten(0, (len(groups), -1))  # [groups, summaries, length]
        of_reference = torch.zeros_like(real)
        of_reference[:, 0] = True
        own = layout.pack(of_reference.flatten(0, 1))
        reference_lprobs = lprobs.index_select(0, own.nonzero()[:, 0])
        loss, nll = label_smoothed_nll_loss(reference_lprobs, wanted[own], self.eps)

        def by_summary(by_step: Tensor) -> Tensor:
            return layout.pad(by_step).sum(1).view(real.shape[:2])[: len(references)]

        totals = by_summary(lprobs.gather(1, wanted[:, None])[:, 0])
        lengths = real[: len(references)].sum(2)
        extras = self._guided(taught, sample, slice(0, totals.numel(), totals.size(1)))
        if cfg.margin_weight:
            shortfall = contrast.margin_loss(
                totals[:, 0], totals[:, 1], lengths[:, 1] > 0, cfg.margin
            )
            extras["margin_loss"] = cfg.margin_weight * shortfall
        if cfg.candidates:
            worded = by_summary(contrast.if_it_goes_on(lprobs, wanted))[:, 2:]
            scores, present = worded / (lengths[:, 2:] - 1).clamp(min=1), lengths[:, 2:] > 0
            disorder = contrast.ranking_loss(scores, present, cfg.rank_gap)
            extras["rank_loss"] = cfg.rank_weight * disorder
        if cfg.r_drop:
            extras["r_drop_loss"] = (
                cfg.r_drop * contrast.disagreement(*reference_lprobs.chunk(2)) / 2
            )
        return loss / passes, nll / passes, extras
