"""Exchanges and replaces speakers' names, for probes and for training alike."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from random import Random

from fairseq_whoru.dialogue import Dialogue
from fairseq_whoru.naming import Mention, is_also_word, mentions
from fairseq_whoru.resolvers.names import first_names, name_gender

_COMMON_NAMES = """
    Aaron Albert Andrew Anthony Arthur Brian Bruce Charles Colin David Donald Douglas Edward Eric
    Gordon Gregory Harold Henry Howard Jacob Jason Jeffrey Jonathan Joseph Joshua Kenneth Kevin
    Matthew Nathan Nicholas Oliver Patrick Peter Philip Richard Robert Samuel Simon Steven Thomas
    Alice Amanda Amy Angela Anna Barbara Betty Catherine Cynthia Deborah Diana Dorothy Elizabeth
    Emily Emma Hannah Helen Jane Jennifer Jessica Julia Karen Laura Linda Lisa Margaret Martha
    Melissa Monica Nancy Natalie Olivia Pamela Rachel Rebecca Sandra Sarah Sophie Susan Teresa
    Alex Cameron Casey Chris Jamie Lee Morgan Robin Sam
"""


def replace_names(text: str, names: Mapping[str, str]) -> str:
    """Replaces all at once. `names` maps every speaker to the new name, or to the same one."""
    pieces, done = [], 0
    for start, end, speaker in mentions(text, names):
        if names[speaker] != speaker:
            pieces += [text[done:start], _in_the_form_of(text[start:end], speaker, names[speaker])]
            done = end
    return "".join(pieces) + text[done:]


def _in_the_form_of(written: str, speaker: str, name: str) -> str:
    if len(written) < len(speaker) and name.partition(" ")[0].lower() in first_names():
        name = name.partition(" ")[0]
    if speaker.startswith(written):
        return name
    if is_also_word(name.lower()) or not (written.islower() or written.isupper()):
        return name[:1].upper() + name[1:]
    return name.lower() if written.islower() else name.upper()


def first_pair(summary: str, speakers: Iterable[str]) -> tuple[str, str] | None:
    """The first two speakers that a summary names."""
    named = list(dict.fromkeys(mention.speaker for mention in mentions(summary, speakers)))
    return (named[0], named[1]) if len(named) > 1 else None


def exchange(summary: str, speakers: Iterable[str], pair: tuple[str, str]) -> str:
    """The summary with each of the two speakers in the other's place."""
    one, other = pair
    return replace_names(summary, {name: name for name in speakers} | {one: other, other: one})


def act_together(summary: str, speakers: Iterable[str], pair: tuple[str, str]) -> bool:
    """Whether the two appear only in the same lists, as in "Ann and Bob will meet".

    Exchanging them then changes the order of words but not who did what.
    """
    lists = ({each.speaker for each in listed} for listed in name_lists(summary, speakers))
    return all((pair[0] in names) == (pair[1] in names) for names in lists)


def name_lists(summary: str, speakers: Iterable[str]) -> list[list[Mention]]:
    """Every mention, with those that stand in one list together."""
    lists: list[list[Mention]] = []
    for mention in mentions(summary, speakers):
        between = summary[lists[-1][-1].end : mention.start] if lists else ""
        if not re.fullmatch(r"\s*(,|,?\s*(and|&|or))\s*", between):
            lists.append([])
        lists[-1].append(mention)
    return lists


def random_names(dialogue: Dialogue, random: Random) -> dict[str, str]:
    """For each speaker, a common first name of the same gender that the dialogue does not use.

    Surnames stay. So does a speaker such as "Mum" or "Project Manager", whose label has meaning.
    """
    texts = [*dialogue.speakers, *dialogue.references, *(turn.text for turn in dialogue.turns)]
    taken = set(re.findall(r"\w+", " ".join(texts).lower()))
    free = [name for name in _COMMON_NAMES.split() if name.lower() not in taken]
    random.shuffle(free)
    names = {}
    for speaker in dialogue.speakers:
        first, space, rest = speaker.partition(" ")
        fitting = [name for name in free if name_gender(name) == name_gender(first)]
        if first.lower() in first_names() and fitting:
            first = fitting[0]
            free.remove(first)
        names[speaker] = first + space + rest
    return names


def rename_speakers(dialogue: Dialogue, names: Mapping[str, str]) -> Dialogue:
    """The same dialogue, with its references, among people who bear the new names."""
    names = {speaker: speaker for speaker in dialogue.speakers} | dict(names)
    turns = tuple(
        replace(
            turn,
            speaker=names.get(turn.speaker, ""),
            text=replace_names(turn.text, names),
            mentions=tuple(replace_names(name, names) for name in turn.mentions),
        )
        for turn in dialogue.turns
    )
    references = tuple(replace_names(reference, names) for reference in dialogue.references)
    genders = {names.get(name, name): gender for name, gender in dialogue.genders.items()}
    return replace(dialogue, turns=turns, references=references, genders=genders)
