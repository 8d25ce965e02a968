import json
from random import Random

import pytest
from commands import CORPUS, TINY, fairseq

from fairseq_whoru import Search, Summarizer, read
from fairseq_whoru.criterions.candidates import ordered
from fairseq_whoru.decoding import consensus
from fairseq_whoru.decoding.checking import check
from fairseq_whoru.dialogue import Cast
from fairseq_whoru.misattribution import variants, wrong_version
from fairseq_whoru.readers.records import to_record
from fairseq_whoru.renaming import rename_speakers

CAST = Cast(("Ann", "Bob"), ("Carl",))


@pytest.fixture(scope="module")
def known():
    return read(CORPUS / "train.jsonl")


def test_each_kind_of_variant():
    found = variants("Ann lends Bob her car. Bob thanks her.", CAST)
    assert {(variant.kind, variant.text) for variant in found} >= {
        ("exchange", "Bob lends Ann her car. Ann thanks her."),
        ("reversal", "Bob lends Ann her car. Bob thanks her."),
        ("speaker", "Ann lends Bob her car. Ann thanks her."),
        ("third party", "Carl lends Bob her car. Bob thanks her."),
        ("pronoun", "Ann lends Bob his car. Bob thanks her."),
        ("pronoun", "Ann lends Bob her car. Bob thanks him."),
    }


def test_pronouns_follow_a_changed_name():
    found = variants("Ann lost her keys. She asks Bob for his bike.", CAST)
    assert {variant.text for variant in found} >= {
        "Bob lost his keys. He asks Ann for her bike.",
        "Carl lost his keys. He asks Bob for his bike.",
        "Carl lost her keys. She asks Bob for his bike.",
    }


def test_a_list_loses_each_of_its_people():
    found = variants("Ann and Bob are late. Ann, Bob and Carl have tickets.", CAST)
    assert {variant.text for variant in found if variant.kind == "omission"} == {
        "Ann is late. Ann, Bob and Carl have tickets.",
        "Bob is late. Ann, Bob and Carl have tickets.",
        *(f"Ann and Bob are late. {two} have tickets." for two in ("Ann and Bob", "Ann and Carl")),
        "Ann and Bob are late. Bob and Carl have tickets.",
    }


@pytest.mark.parametrize("summary", ["Ann will meet Zyx at six.", "Zyx lost her keys."])
def test_a_change_that_keeps_the_meaning_is_no_variant(summary):
    kinds = {variant.kind for variant in variants(summary, Cast(("Ann", "Zyx")))}
    assert kinds <= {"speaker"}


def test_people_who_act_together_are_not_exchanged():
    assert wrong_version("Ann and Bob will meet.", Cast(("Ann", "Bob")), Random(1)) is None


@pytest.mark.parametrize("best", [False, True])
def test_renaming_changes_only_the_names(whoru, known, tiny_data, tiny_checkpoint, tmp_path, best):
    renamed = rename_speakers(known[0], {"Nora": "Rose O'Hara", "Felix": "Will"})
    expected = "Will will pick up Rose O'Hara's cake on Friday after work."
    assert Summarizer.load(tiny_checkpoint, search=Search(best=best)).summarize(renamed) == expected

    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "test.json").write_text(json.dumps([to_record(renamed)]))
    whoru("prepare", tmp_path / "corpus", "--out", tmp_path / "data", "--tokenizer", tiny_data)
    done = fairseq("generate", tmp_path / "data", "--path", tiny_checkpoint, *["--best"] * best)
    assert done.lines() == done.lines("T") == [expected]
    assert "David" not in done.stdout and "Emma" not in done.stdout


def test_check_points_at_the_sentence_and_the_likelier_name(whoru, known, tiny_checkpoint):
    right = to_record(known[1])
    wrong = right | {"id": "wrong", "summary": right["summary"].replace("Omar left", "Lena left")}
    nobody = right | {"id": "nobody", "summary": "Keys were lost."}
    records = "\n".join(map(json.dumps, (right, wrong, nobody)))
    done = whoru("check", "-", "--model", tiny_checkpoint, "--json", stdin=records)
    first, second, third = map(json.loads, done.stdout.splitlines())
    assert first["risk"] < 0.2 and third["risk"] == 0
    assert second["risk"] > 0.8
    assert (second["id"], second["name"], second["likelier"]) == ("wrong", "Lena", "Omar")
    assert second["sentence"] == "Lena left his keys in Lena's car."


def test_many_unlikely_variants_are_no_high_risk():
    cast = Cast(("Ann", "Bob", "Carl", "Dora", "Eve", "Fred"))
    summary = " ".join(f"{name} brings {number} cups." for number, name in enumerate(cast.speakers))
    assert len(variants(summary, cast)) > 40

    def sure(groups):
        return [[0.0 if text == summary else -10.0 for text in group] for group in groups]

    ((finding,),) = check([[summary]], [cast], sure)
    assert finding.risk < 0.15


def test_best_depends_on_neither_the_batch_nor_the_run(tiny_checkpoint):
    dialogues = read(CORPUS / "test.jsonl")
    summarizer = Summarizer.load(tiny_checkpoint, search=Search(best=True, max_len_b=25))
    assert list(summarizer.summarize_all(dialogues)) == list(map(summarizer.summarize, dialogues))


def test_consensus_takes_the_middle_unless_it_is_risky():
    texts = ["Ann pays for tea.", "Bob pays for tea.", "Ann pays for cake.", "It rains."]
    ranked = consensus.by_agreement(texts[:1], texts)
    assert list(ranked) == [texts[0], texts[1], texts[2], texts[3]]

    def prefers_bob(groups):
        return [[0.0 if text.startswith("Bob") else -9.0 for text in group] for group in groups]

    close = {texts[0]: 50.0, texts[1]: 49.0}
    (chosen,) = consensus.less_risk([close], [Cast(("Ann", "Bob"))], prefers_bob)
    assert list(chosen) == [texts[1], texts[0]]


def test_consensus_would_rather_say_too_much_than_too_little():
    short, full = "Ann pays.", "Ann pays. Bob cooks rice today."
    assert next(iter(consensus.by_agreement([short], [short, full] * 3))) == full


def test_a_beam_can_win_but_does_not_vote():
    samples = [
        "Ann pays for tea at six.",
        "Bob pays for tea at five.",
        "Ann pays for cake at five.",
    ]
    middle = "Ann pays for tea at five."
    assert next(iter(consensus.by_agreement([*["It rains."] * 9, middle], samples))) == middle


def test_a_beam_that_only_lacks_the_full_stop_does_not_compete():
    ranked = consensus.by_agreement(["Ann pays"], ["Ann pays."] * 5 + ["It rains."])
    assert list(ranked) == ["Ann pays.", "It rains."]


def test_candidates_that_misattribute_come_last():
    found = ordered(
        ["Bob pays for tea.", "Ann pays.", "Ann pays for tea."], "Ann pays for tea.", CAST
    )
    assert found["candidates"] == ["Ann pays for tea.", "Ann pays.", "Bob pays for tea."]
    assert found["misattributed"] == ["Bob pays for tea."]


def test_a_second_stage_trains_on_the_models_own_candidates(
    whoru, tiny_data, tiny_checkpoint, tmp_path
):
    whoru("candidates", tiny_data, "--model", tiny_checkpoint, "--out", tmp_path / "own.jsonl")
    assert len((tmp_path / "own.jsonl").read_text().splitlines()) == 32
    flags = ["--pretrained", tiny_checkpoint, "--candidates", tmp_path / "own.jsonl"]
    flags += ["--margin-weight", 0.5, "--max-epoch", 1, "--save-dir", tmp_path]
    log = fairseq("train", tiny_data, *TINY[:2], *flags).stderr
    assert "rank_loss" in log and "margin_loss" in log
