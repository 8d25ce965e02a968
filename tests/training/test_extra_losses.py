import json
import math

import pytest
import torch
from building import batch_of, build
from commands import TINY

from fairseq_whoru import WhoruError
from fairseq_whoru.criterions import contrast
from fairseq_whoru.encoding.subwords import EOS

NO_DROPOUT = ["--dropout", 0, "--attention-dropout", 0]


def step(data, *flags):
    _, task, model, criterion = build(data, *TINY, *flags)
    loss, _, log = criterion(model.train(), batch_of(task, range(12)))
    loss.backward()
    gradients = {name: weight.grad for name, weight in model.named_parameters()}
    return {key: float(value) for key, value in log.items()}, gradients


@pytest.fixture
def candidates(tiny_data, tmp_path):
    task = build(tiny_data, *TINY)[1]
    references = (task.encoder.subwords.decode(t.tolist()) for t in task.dataset("train").targets)
    records = [
        {"reference": text, "candidates": [text, "Emma came.", "No."][: 1 + row % 3]}
        | {"misattributed": ["David came."]}
        for row, text in enumerate(references)
    ]
    (tmp_path / "candidates.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "candidates.jsonl"


def test_sharing_the_encoder_pass_equals_a_plain_pass_for_each_summary(tiny_data, candidates):
    flags = [*NO_DROPOUT, "--margin-weight", 0.5, "--r-drop", 1, "--candidates", candidates]
    (fast_log, fast), (plain_log, plain) = (
        step(tiny_data, *flags, "--rank-weight", 1, *more) for more in ([], ["--no-fast-path"])
    )
    assert fast_log["margin_loss"] > 0 and fast_log["rank_loss"] > 0
    assert fast_log == pytest.approx(plain_log, rel=1e-4, abs=1e-4)
    torch.testing.assert_close(fast, plain, atol=2e-3, rtol=1e-3)


def test_r_drop_adds_only_what_dropout_makes_the_passes_disagree_on(tiny_data):
    (log, gradients), (twice_log, twice) = (
        step(tiny_data, *NO_DROPOUT, *more) for more in ([], ["--r-drop", 1])
    )
    assert twice_log == pytest.approx(log | {"r_drop_loss": 0}, rel=1e-5, abs=1e-4)
    torch.testing.assert_close(twice, gradients, atol=2e-3, rtol=1e-3)
    assert step(tiny_data, "--r-drop", 1)[0]["r_drop_loss"] > 1


def test_candidates_of_other_data_are_refused(tiny_data, candidates):
    with pytest.raises(WhoruError, match="record 1 is of another dialogue"):
        step(tiny_data, "--candidates", candidates, "--names", "real")


def test_ranking_teaches_words_but_not_when_to_stop():
    logits = torch.randn(3, 9, generator=torch.Generator().manual_seed(1), requires_grad=True)
    wanted = torch.tensor([5, 7, EOS])
    contrast.if_it_goes_on(logits.log_softmax(1), wanted).sum().backward()
    assert logits.grad[0, 5] > 0.1 and logits.grad[1, 7] > 0.1
    assert logits.grad[:, EOS].abs().max() < 1e-6 and not logits.grad[2].any()


def test_worked_examples():
    right, wrong = torch.tensor([-5.0, -5.0, -5.0]), torch.tensor([-8.0, -20.0, 0.0])
    assert contrast.margin_loss(right, wrong, torch.tensor([True, True, False]), 10) == 7

    scores, present = torch.tensor([[-1.0, -0.5, -2.0, 0.0]]), torch.tensor([[1, 1, 1, 0]]).bool()
    assert contrast.ranking_loss(scores, present, 0.6) == pytest.approx(1.1 + 0.2)

    first, second = torch.tensor([[0.5, 0.5]]).log(), torch.tensor([[0.25, 0.75]]).log()
    assert contrast.disagreement(first, second) == pytest.approx(math.log(3) / 8)
