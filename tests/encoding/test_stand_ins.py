import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_whoru import Dialogue, Turn
from fairseq_whoru.encoding.stand_ins import StandIns, restore
from fairseq_whoru.readers import parse

MEN = ["Felix", "Will", "Mark", "David", "Peter", "John O'Neil", "Mr. Kowalski", "Hugo Boss"]
WOMEN = ["Nora", "Rose", "Emma", "Sarah", "Anna Smith", "Zoë", "María José"]
OTHERS = ["xX_gamer_Xx", "+44 7700 900123", "李雷", "Дмитрий", "#Person1#", "@qz.w", "Alex"]
classes = st.tuples(*map(st.sampled_from, (MEN, WOMEN, OTHERS)))
CHAT = [
    (0, "Hi {1}, have you seen {2}'s keys?"),
    (1, "No, {0}. Ask Kevin or Laura."),
    (2, "{0}, I found them!"),
]
SUMMARY = "{0} asks {1} about {2}'s keys. Kevin and Laura may know."


def chat(names):
    turns = tuple(Turn(names[who], text.format(*names)) for who, text in CHAT)
    return Dialogue("1", turns, (SUMMARY.format(*names),))


@given(classes, classes)
def test_the_model_reads_the_same_whatever_the_names(first, second):
    assert StandIns(chat(first)).dialogue() == StandIns(chat(second)).dialogue()


@given(classes)
def test_names_come_back_exactly(names):
    stand_ins = StandIns(chat(names))
    assert restore(stand_ins.dialogue().references[0], stand_ins.real_names) == SUMMARY.format(
        *names
    )


def hidden(text):
    return [f"{t.speaker}: {t.text}" for t in StandIns(parse(text)[0]).dialogue().turns]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tom: Is David here?\nAnn: Ask Emma.", ["Peter: Is David here?", "Sarah: Ask Emma."]),
        (
            "Will: Will you come?\nBob: I will, Will. Will Tina come too?",
            ["David: Will you come?", "Peter: I will, David. Will Tina come too?"],
        ),
        (
            "Ann Lee: Hi Ann Roe\nAnn Roe: Hello, Ann Lee",
            ["Emma: Hi Sarah", "Sarah: Hello, Emma"],
        ),
        ("Matthew: Hi\nAnn: Thanks, Matt!", ["David: Hi", "Emma: Thanks, David!"]),
        ("Matthew: Hi\nAnn: I met Matt today", ["David: Hi", "Emma: I met Matt today"]),
        ("Mum: Hi\nProject Manager: Hi Mum", ["Mum: Hi", "Project Manager: Hi Mum"]),
        ("Xiaoming Li: Hi\nAnn: Hi Xiaoming", ["Alex: Hi", "Emma: Hi Alex"]),
    ],
)
def test_what_is_hidden(text, expected):
    assert hidden(text) == expected


@pytest.mark.parametrize("label", ["Cat", "Happy", "Sky Jones", "Pet shop"])
def test_a_word_that_is_also_a_speakers_name_stays_a_word(label):
    stand_ins = StandIns(Dialogue("1", (Turn(label, "hi"), Turn("Ann", "OK"))))
    text = "A happy cat is the best pet under the sky."
    assert stand_ins.hide(text) == text and label not in stand_ins.hide(f"Thanks, {label}!")


def test_a_given_gender_wins():
    dialogue = Dialogue("1", (Turn("Kim", "hi"),), genders={"Kim": "he"})
    assert StandIns(dialogue).dialogue().speakers == ("David",)


def test_five_hundred_speakers_stay_apart():
    names = [f"user{number}" for number in range(500)]
    stand_ins = StandIns(Dialogue("1", tuple(Turn(name, "hi") for name in names)))
    assert restore(", ".join(stand_ins.dialogue().speakers), stand_ins.real_names) == ", ".join(
        names
    )


def test_no_stand_in_leaks():
    names = StandIns(parse("Tom: Ask Laura\nAnn: OK")[0]).real_names
    text = "Kevin told DAVID that emma's friend Laura met the Davids and Helen in Davidson."
    expected = "Someone told Tom that Ann's friend Laura met the Toms and someone in Davidson."
    assert restore(text, names) == expected


def test_a_stranger_in_a_summary_is_not_taken_for_a_speaker():
    assert StandIns(parse("Tom: hi\nAnn: OK")[0]).hide("David met Tom.") == "Quentin met David."
