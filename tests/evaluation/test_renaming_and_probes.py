import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_whoru import readers, renaming
from fairseq_whoru.dialogue import Dialogue, Turn
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.evaluation.probes import RenameProbe, SwapProbe
from fairseq_whoru.resolvers.names import name_gender


def chat(id, reference, *speakers):
    turns = tuple(Turn(speaker, f"I'll call you, {speakers[0]}.") for speaker in speakers)
    return Dialogue(id, turns, (reference,))


DIALOGUES = [
    chat("1", "Hank will call Mary.", "Hank", "Mary"),
    chat("2", "Mary will call Hank.", "Hank", "Mary"),
    chat("3", "Mary and Hank will talk.", "Hank", "Mary"),
    chat("4", "The boss will call.", "Boss", "Customer"),
]


@pytest.mark.parametrize(
    ("speakers", "summary", "expected"),
    [
        (["Ann", "Anna"], "Ann's cat bit Anna, not Annabel.", "Anna's cat bit Ann, not Annabel."),
        (["Tom", "Eve", "Bob"], "Bob told Eve about Tom.", "Eve told Bob about Tom."),
        (["Will", "Mark"], "Will will mark Mark's test.", "Mark will mark Will's test."),
        (["Don", "May"], 'Don told May "Don\'t go" in May.', 'May told Don "Don\'t go" in May.'),
        (["Tom Hall", "Ann Lee"], "Tom Hall paid Ann.", "Ann Lee paid Tom."),
        (["tom", "ann"], "Tom paid Ann.", "Ann paid Tom."),
        (["Tom", "Cat"], "Cat paid tom.", "Tom paid Cat."),
        (["#Person1#", "#Person2#"], "#Person1#'s #Person2#.", "#Person2#'s #Person1#."),
        (["A+ (x)", "\\1"], "A+ (x) met \\1.", "\\1 met A+ (x)."),
    ],
)
def test_exchange(speakers, summary, expected):
    pair = renaming.first_pair(summary, speakers)
    assert renaming.exchange(summary, speakers, pair) == expected


def test_a_shared_first_name_means_neither_speaker():
    assert renaming.first_pair("Tom paid Ann.", ["Tom Hall", "Tom Lee", "Ann"]) is None


@given(st.lists(st.sampled_from(["Ann", "Anna", "Bob", "Zoë", "ann", "and", "'s", ",", "x"])))
def test_exchanging_twice_changes_nothing_but_case(words):
    text, speakers = " ".join(words), ["Ann", "Anna", "Bob", "Zoë"]
    once = renaming.exchange(text, speakers, ("Ann", "Bob"))
    assert renaming.exchange(once, speakers, ("Ann", "Bob")).lower() == text.lower()


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Ann and Bob will meet.", True),
        ("Ann, Eve, and Bob met. Eve left.", True),
        ("Ann and Bob will meet. Bob pays.", False),
        ("Ann will meet Bob.", False),
    ],
)
def test_acting_together(summary, expected):
    assert renaming.act_together(summary, ["Ann", "Bob", "Eve"], ("Ann", "Bob")) == expected


def test_renaming_reaches_every_part_of_a_dialogue():
    turns = (
        Turn("Mary", "Will you come, Will? I will.", mentions=("Will",)),
        Turn("Will", "yes mary, MARY!"),
        Turn("", "Mary left"),
    )
    dialogue = Dialogue("1", turns, ("Will will visit Mary.",), {"Mary": "they"})
    assert renaming.rename_speakers(dialogue, {"Mary": "Emma", "Will": "Eric"}) == Dialogue(
        "1",
        (
            Turn("Emma", "Will you come, Eric? I will.", mentions=("Eric",)),
            Turn("Eric", "yes emma, EMMA!"),
            Turn("", "Emma left"),
        ),
        ("Eric will visit Emma.",),
        {"Emma": "they"},
    )


@given(st.integers())
def test_random_names_are_new_distinct_and_of_the_same_gender(seed):
    dialogue = chat("1", "Emma and Peter are away.", "Hank Hall", "Mary", "Alice", "Alex", "Boss")
    names = renaming.random_names(dialogue, Random(seed))
    assert names.pop("Boss") == "Boss"
    assert names["Hank Hall"].endswith(" Hall")
    firsts = {name.split()[0] for name in names.values()}
    assert len(firsts - {"Emma", "Peter", "Hank", "Mary", "Alice", "Alex"}) == 4
    assert list(map(name_gender, names)) == list(map(name_gender, names.values()))


def test_samsum_references_that_name_two_speakers(data):
    counts = SwapProbe(readers.read(data / "samsum/test.json"))(FirstSpeakerActs()).counts
    assert (counts["swap_errors_out_of"], counts["role_errors_out_of"]) == (619, 512)


class FirstSpeakerActs:
    def summarize_all(self, dialogues):
        return (f"{dialogue.speakers[0]} calls." for dialogue in dialogues)

    def log_probabilities(self, dialogues, summaries):
        return [-1.0 * s.find(d.speakers[0]) for d, s in zip(dialogues, summaries, strict=True)]


class KnowsOnlyHank:
    def summarize_all(self, dialogues):
        return ("Hank calls." for _ in dialogues)


def test_swap_errors_count_only_references_with_two_speakers():
    scores = SwapProbe(DIALOGUES)(FirstSpeakerActs())
    assert scores.means == pytest.approx({"swap_errors": 200 / 3, "role_errors": 50})
    assert scores.measures["swap_errors"].values == [0, 100, 100, 0]


@pytest.mark.parametrize(("model", "changed"), [(FirstSpeakerActs(), 0), (KnowsOnlyHank(), 3)])
def test_a_summary_that_only_follows_the_new_names_has_not_changed(model, changed):
    counts = RenameProbe(DIALOGUES, seed=1)(model).counts
    assert counts == {"rename_changes_count": changed, "rename_changes_out_of": 3}


def test_a_probe_that_applies_to_nothing_is_refused():
    with pytest.raises(WhoruError, match="no reference names two speakers"):
        SwapProbe(DIALOGUES[3:])
    with pytest.raises(WhoruError, match="no speaker has a first name"):
        RenameProbe(DIALOGUES[3:], seed=1)


def test_the_probe_command_on_a_real_checkpoint(whoru, tiny_checkpoint, tmp_path):
    from fairseq_whoru.readers.records import to_record

    (tmp_path / "chats.json").write_text(json.dumps(list(map(to_record, DIALOGUES))))
    done = whoru("probe", tmp_path / "chats.json", "--model", tiny_checkpoint, "--json")
    result = json.loads(done.stdout)
    assert (result["swap_errors_out_of"], result["rename_changes_out_of"]) == (3, 3)
    # The first two dialogues are the same, with opposite references: any model gets one wrong.
    assert (result["role_errors_count"], result["role_errors_out_of"]) == (1, 2)
