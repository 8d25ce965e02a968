"""The pointer-generator, the Transformer with copying, and DynamicConv."""

import json
import string
from random import Random

import pytest
import torch
from building import batch_of, build
from commands import SMALL_PGN, fairseq

from fairseq_whoru import Search, Summarizer, read
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.models.layout import Layout
from fairseq_whoru.models.scratch.glove import word_table

STACK = ["--embed-dim", 16, "--width", 16, "--layers", 2, "--heads", 2]
MODELS = {
    "pgn": [*SMALL_PGN, "--sufm"],
    "paper": [*SMALL_PGN, "--preset", "paper", "--coverage-weight", 1],
    "transformer": ["--arch", "whoru_copy_transformer", *STACK],
    "dynamicconv": ["--arch", "whoru_dynamicconv", *STACK, "--layers", 4],
}
UNSEEN = [("Zoë", "Xiaoming"), ("Łukasz", "Дарья"), ("Oluwaseun", "राहुल")]


def errand(asker, helper, thing):
    turns = f"{asker}: Can you bring the {thing}?\n{helper}: Yes, I will."
    return {"dialogue": turns, "summary": f"{helper} will bring {asker} the {thing}."}


@pytest.fixture(scope="module")
def errands(whoru, tmp_path_factory):
    """Every name occurs in one dialogue only, so that copying is the one way to get it right."""
    corpus, random = tmp_path_factory.mktemp("errands"), Random(1)

    def name():
        return "".join(random.choices(string.ascii_lowercase, k=7)).title()

    train = [errand(name(), name(), random.choice(["keys", "cake"])) for _ in range(64)]
    splits = {"train": train, "valid": train[:4], "test": [errand(*n, "cake") for n in UNSEEN]}
    for split, records in splits.items():
        (corpus / f"{split}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    whoru("prepare", corpus, "--out", corpus / "data", "--tokenizer", "words", "--real-names")
    return corpus


@pytest.fixture(scope="module")
def pointer(errands):
    flags = ["--max-epoch", 12, "--save-interval", 12, "--batch-size", 8, "--lr", 0.02]
    fairseq("train", errands / "data", *SMALL_PGN, *flags, "--save-dir", errands / "model")
    return errands / "model" / "checkpoint_last.pt"


def test_names_never_seen_are_copied_exactly_through_every_interface(errands, pointer, whoru):
    expected = [errand(*names, "cake")["summary"] for names in UNSEEN]
    for flags in ([], ["--no-fast-path"], ["--best"]):
        done = fairseq("generate", errands / "data", "--path", pointer, *flags)
        assert done.lines() == done.lines("T") == expected
    done = whoru("summarize", errands / "test.jsonl", "--model", pointer, "--any-language")
    assert done.stdout.splitlines() == expected


def test_a_pointer_checks_and_shows_its_attention(errands, pointer):
    model, dialogue = Summarizer.load(pointer), read(errands / "test.jsonl")[0]
    right, wrong = "Xiaoming will bring Zoë the cake.", "Zoë will bring Xiaoming the cake."
    low, high = model.check([dialogue] * 2, [right, wrong])
    assert low.risk < 0.1 and high.risk > 0.9 and high.corrected == right
    attention = model.attend(dialogue, right)
    start = int(attention.weights[0].argmax())
    assert model.encoder.subwords.decode(attention.source_ids[start:]).startswith("Xiaoming")
    with pytest.raises(WhoruError, match="for BART"):
        Summarizer.load(pointer, precision="int8", search=Search()).summarize(dialogue)


@pytest.mark.parametrize("name", MODELS)
def test_steps_give_what_one_pass_gives_whatever_the_batch(tiny_data, name):
    _, task, model, _ = build(tiny_data, *MODELS[name])
    for weight in model.eval().parameters():
        weight.data += 0.1 * torch.randn_like(weight)  # coverage and tags start at zero
    inputs = batch_of(task, range(3))["net_input"]
    with torch.no_grad():
        taught = model.teach(inputs)
        whole = taught.layout.pad(taught.log_probabilities())
        alone = model.teach(batch_of(task, [0])["net_input"]).log_probabilities()
        stepper = model.stepper()
        state = stepper.start(inputs, 1)
        columns = inputs["prev_output_tokens"].split(1, 1)
        steps = [stepper.step(state, words, Layout.of_all(words)) for words in columns]
    torch.testing.assert_close(alone, whole[0, : len(alone)], atol=1e-4, rtol=0)
    torch.testing.assert_close(alone.exp().sum(1), torch.ones(len(alone)))
    stepped = taught.layout.pack(torch.stack(steps, 1))
    torch.testing.assert_close(stepped[:, 4:], taught.mixture[:, 4:], atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", MODELS)
def test_each_trains_and_our_search_is_fairseqs(tiny_data, tmp_path, name):
    flags = ["--max-epoch", 2, "--batch-size", 4, "--bf16", "--save-dir", tmp_path]
    fairseq("train", tiny_data, *MODELS[name], *flags)
    decoding = [tiny_data, "--path", tmp_path / "checkpoint_last.pt", "--max-len-b", 14]
    fast = fairseq("generate", *decoding).lines()
    assert all(fast) and fast == fairseq("generate", *decoding, "--no-fast-path").lines()


@pytest.mark.parametrize("name", MODELS)
def test_every_weight_is_used_as_several_gpus_require(tiny_data, name):
    _, task, model, criterion = build(tiny_data, *MODELS[name])
    criterion(model.train(), batch_of(task, range(3)))[0].backward()
    assert [name for name, weight in model.named_parameters() if weight.grad is None] == []


def test_a_pointer_resumes_exactly_and_counts_words_not_bytes(errands, tmp_path):
    flags = [errands / "data", *SMALL_PGN, "--batch-size", 8, "--total-num-update", 4]
    flags += ["--warmup-updates", 1]
    assert "wpb 72 " in fairseq("train", *flags, "--save-dir", tmp_path / "whole").stderr
    fairseq("train", *flags, "--save-dir", tmp_path, "--max-update", 2)
    fairseq("train", *flags, "--save-dir", tmp_path)
    whole, resumed = (torch.load(f / "checkpoint_last.pt") for f in (tmp_path / "whole", tmp_path))
    torch.testing.assert_close(resumed["model"], whole["model"], atol=0, rtol=0)


@pytest.mark.parametrize("flags", [["--prefix-size", 3], ["--print-alignment"]], ids=str)
def test_what_a_pointer_cannot_do_is_refused(errands, pointer, flags):
    done = fairseq("generate", errands / "data", "--path", pointer, *flags, status=2)
    assert flags[0] in done.stderr.splitlines()[-1]


def test_the_coverage_loss_is_equation_2(tiny_data):
    _, task, model, _ = build(tiny_data, *SMALL_PGN, "--coverage-weight", 2)
    taught = model.eval().teach(batch_of(task, [0, 1])["net_input"], attention=True)
    for weights, real, loss in zip(
        taught.attention, taught.layout.real, taught.coverage_loss, strict=True
    ):
        steps = weights[real]
        expected = sum(torch.minimum(a, steps[:t].sum(0)).sum() for t, a in enumerate(steps))
        torch.testing.assert_close(loss, 2 * expected)


def test_coverage_can_be_turned_on_late(tiny_data, tmp_path):
    flags = [tiny_data, *SMALL_PGN, "--preset", "paper", "--max-epoch", 1]
    first = fairseq("train", *flags, "--save-dir", tmp_path / "first")
    later = ["--finetune-from-model", tmp_path / "first/checkpoint_last.pt", "--coverage-weight", 1]
    second = fairseq("train", *flags, *later, "--save-dir", tmp_path / "second")
    assert "coverage_loss" not in first.stderr and "coverage_loss" in second.stderr
    wider = [*flags, *later, "--sufm", "--save-dir", tmp_path / "third"]
    assert "another --sufm" in fairseq("train", *wider, status=2).stderr
    other = ["--arch", "whoru_dynamicconv", "--save-dir", tmp_path / "first"]
    assert "another --arch" in fairseq("train", tiny_data, *other, status=2).stderr


@pytest.mark.parametrize("start", ["", "\ufeff", "3 2\r\n", "\n"])
def test_word_vectors_are_found_in_any_case(tmp_path, start):
    path = tmp_path / "vectors.txt"
    path.write_text(f"{start}the 3 4\r\nthe . . 9 9\ncake -4 3 \n", encoding="utf-8")
    table = word_table(str(path), [" the", " Cake", " keys"])
    torch.testing.assert_close(table[:2] * 12.5**0.5, torch.tensor([[3.0, 4], [-4, 3]]))


@pytest.mark.parametrize("text, cause", [("the 1 2\ncake 1\n", "line 2"), ("", "no usable")])
def test_bad_word_vectors_are_refused(tmp_path, text, cause):
    (tmp_path / "vectors.txt").write_text(text)
    with pytest.raises(WhoruError, match=cause):
        word_table(str(tmp_path / "vectors.txt"), [" the", " cake"])


def test_glove_sets_the_width_and_is_not_needed_afterwards(errands, tmp_path):
    (vectors := tmp_path / "glove.txt").write_text("the 1 2 3 4 5 6\ncake 6 5 4 3 2 1\n")
    flags = [*SMALL_PGN, "--glove", vectors, "--max-epoch", 1, "--save-dir", tmp_path]
    assert "has vectors for 2 of" in fairseq("train", errands / "data", *flags).stderr
    vectors.unlink()
    assert Summarizer.load(tmp_path / "checkpoint_last.pt").tag_embeddings().shape == (3, 6)
