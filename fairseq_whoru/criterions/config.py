"""The options of the criterion."""

from dataclasses import dataclass
from typing import Optional

from fairseq.criterions.label_smoothed_cross_entropy import (
    LabelSmoothedCrossEntropyCriterionConfig,
)

from fairseq_whoru.option import option

TUNED = {"csu_weight": 1.0, "psu_weight": 1.0, "fact_weight": 1.0}  # on SAMSum's validation split


@dataclass
class WhoruCriterionConfig(LabelSmoothedCrossEntropyCriterionConfig):
    margin_weight: float = option(0.0, "weight of the attribution margin; 0 turns it off")
    margin: float = option(10.0, "nats by which a summary should beat a misattributed one")
    r_drop: float = option(0.0, "weight of the divergence of two dropout passes; 1 turns it on")
    candidates: Optional[str] = option(None, "a file from whoru candidates, to learn their order")
    rank_weight: float = option(10.0, "weight of the loss that orders the candidates")
    rank_gap: float = option(0.01, "nats for each token by which a candidate should lead the next")
    csu_weight: Optional[float] = option(None, "with --sufm: of attending to a sentence's support")
    psu_weight: Optional[float] = option(None, "with --sufm: of leaving that of earlier sentences")
    fact_regularization: bool = option(False, "bring subject plus verb near the object")
    fact_weight: Optional[float] = option(None, "of --fact-regularization")
