"""Summaries that start alike are computed once, in sampling and in scoring."""

from collections import Counter

import pytest
import torch
from commands import CORPUS
from fairseq import checkpoint_utils
from hypothesis import given
from hypothesis import strategies as st

import fairseq_whoru.tasks  # noqa: F401
from fairseq_whoru import Summarizer, read
from fairseq_whoru.decoding import sampling
from fairseq_whoru.encoding.subwords import BOS, EOS, PAD
from fairseq_whoru.models.layout import SharedStarts
from fairseq_whoru.tasks.dataset import DialogueDataset

SUMMARIES = st.lists(st.lists(st.integers(4, 5), max_size=5), min_size=4, max_size=4)


@given(st.lists(SUMMARIES, min_size=1, max_size=3))
def test_each_start_is_packed_once_and_comes_back_everywhere(dialogues):
    targets = torch.tensor([[row + [PAD] * (6 - len(row)) for row in own] for own in dialogues])
    targets[:, 0, 0] = 4
    real = targets != PAD
    # A number for each dialogue's each start.
    starts = (targets * 10 ** torch.arange(6)).cumsum(2) * 10 + torch.arange(len(targets))[
        :, None, None
    ]
    layout, starts = SharedStarts(targets), (starts * real).flatten(0, 1)
    packed = layout.pack(starts)
    assert sorted(packed.tolist()) == starts[starts > 0].unique().tolist()
    assert torch.equal(layout.pad(packed), starts)


class Chain:
    """A model in which the next word depends on the last alone."""

    def __init__(self, chances):
        self.logits, self.computed = torch.zeros(8, 8), 0
        for word, following in chances.items():
            self.logits[word] = -torch.inf
            for other, chance in following.items():
                self.logits[word, other] = torch.tensor(chance).log() * sampling._TEMPERATURE

    def step(self, state, tokens, live):
        self.computed += len(live.pack(tokens))
        return self.logits[live.pack(tokens)]

    def follow(self, parents):
        pass

    def drop(self, finished):
        return (~finished).nonzero()[:, 0]


def test_each_summary_gets_its_share_of_the_samples_and_a_rare_word_none():
    chain = Chain(
        {BOS: {4: 0.7425, 5: 0.2475, 7: 0.01}, 4: {6: 1 / 3, EOS: 2 / 3}, 5: {EOS: 1}, 6: {EOS: 1}}
    )
    sources = torch.arange(4, 24).view(10, 2)
    for drawn in sampling.sample(chain, chain, sources, 24, (0, 9), 0):
        assert Counter(tuple(each[1:-1]) for each in drawn) == {(4,): 12, (4, 6): 6, (5,): 6}
    assert chain.computed == 10 * 5  # </s>, <s>, 4, 5 and 6


@torch.no_grad()
def test_samples_are_drawn_from_what_one_pass_gives(tiny_checkpoint):
    (model,), _, task = checkpoint_utils.load_model_ensemble_and_task([str(tiny_checkpoint)])
    sources = task.encoder.encode(read(CORPUS / "test.jsonl")[:3], "")
    inputs = DialogueDataset(sources).collater(range(3))["net_input"]
    stepper = model.eval().stepper()
    drawn = sampling.sample(stepper, stepper.start(inputs, 8), inputs["src_tokens"], 8, (0, 60), 0)
    assert all(len(set(map(tuple, own))) > 2 for own in drawn)
    for source, own in zip(sources, drawn, strict=True):
        for tokens in own:
            alone = DialogueDataset([source]).collater([0])["net_input"]
            alone["prev_output_tokens"] = torch.tensor([[EOS, *tokens[:-1]]])
            chances = (model.teach(alone).log_probabilities() / sampling._TEMPERATURE).softmax(1)
            chosen = chances[range(len(tokens)), tokens][1:61]
            assert chosen.min() > 0.99 * min(sampling._LEAST_PROBABILITY, chances.amax(1).min())


def test_scoring_together_equals_scoring_apart(tiny_checkpoint):
    summarizer, known = Summarizer.load(tiny_checkpoint), read(CORPUS / "train.jsonl")
    alike = ["Felix will", "Felix will pick up the cake.", "Felix will pick Nora up.", "Nora will."]
    many = [f"{known[number % 7].references[0]} {number}" for number in range(400)]
    dialogues = [known[0]] * 4 + [known[2]] * 2 + [known[1]] * 400
    summaries = alike + alike[:2] + many
    together = summarizer.log_probabilities(dialogues, summaries)
    for row in (*range(8), 200, 405):
        apart = summarizer.log_probabilities([dialogues[row]], [summaries[row]])
        assert [together[row]] == pytest.approx(apart, abs=1e-3)
