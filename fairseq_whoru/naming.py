"""Finds where a text names people."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from fairseq_whoru.dialogue import Dialogue
from fairseq_whoru.resolvers.lexicon import RELATIONS, ROLES, TITLES, ordinary_words, word_set
from fairseq_whoru.resolvers.names import first_names

# In lower case these are the ordinary word, not the name.
_ALSO_WORDS = re.compile(
    r"amber|angel|april|art|ash|bill|bob|buck|candy|carol|chase|chip|chuck|cliff|crystal|daisy|dawn"
    r"|dean|don|drew|eve|faith|frank|gene|ginger|grace|grant|guy|holly|honey|hope|hunter|jack|joy"
    r"|june|lily|mac|mark|mat|max|may|miles|nick|olive|pat|penny|ray|rich|rob|rod|rose|sandy|sue"
    r"|summer|sunny|will"
)
_NOT_THE_NAME = re.compile(
    r"Will (?:I|[Yy]ou|u|he|she|it|we|they|do|be|the|that|this|there)\b|May (?:I\b|we\b|\d)"
    r"|(?<=\b(?:in|of) )(?:April|May|June)\b(?!['’])|Don['’]t\b"
    r"|Will [A-Z][a-z]+ [a-z][^.!?\n]{0,200}\?"
)
_SELDOM_PEOPLE = word_set("""
    tuesday august easter france canada india georgia virginia florida sydney paris jordan israel
    china kenya dallas jesus christ valentine ave""")
_PIECE = re.compile(r"\w+|[^\w\s]")
_LETTER = re.compile(r"\w")


class Mention(NamedTuple):
    start: int
    end: int
    speaker: str


def mentions(text: str, speakers: Iterable[str]) -> Iterator[Mention]:
    """Where `text` names a speaker: in full, or by a first name that no other speaker has."""
    forms, done = _forms(tuple(speakers)), 0
    if forms.keys().isdisjoint(_PIECE.findall(text)):
        return
    for piece in _PIECE.finditer(text):
        start = piece.start()
        for spelling, speaker in forms.get(piece[0], ()) if start >= done else ():
            end = start + len(spelling)
            if text.startswith(spelling, start) and not (
                _LETTER.match(text, end) or _NOT_THE_NAME.match(text, start)
            ):
                yield Mention(start, end, speaker)
                done = end
                break


@lru_cache(maxsize=64)
def _forms(speakers: tuple[str, ...]) -> dict[str, list[tuple[str, str]]]:
    """Each spelling with its speaker, under the spelling's first piece; longer ones first."""
    firsts = {speaker: speaker.partition(" ")[0] for speaker in speakers}
    bearers = Counter(first.lower() for first in firsts.values())
    forms = {}
    for speaker, first in firsts.items():
        is_name = first.lower() in first_names()
        rare = _is_rare_name(first) and not is_description(speaker)
        alone = (is_name or rare) and bearers[first.lower()] == 1
        for name in (speaker, first) if alone else (speaker,):
            spellings = [name, name.title(), name[:1].upper() + name[1:]]
            if is_name and not is_also_word(name.lower()):
                spellings += [name.lower(), name.upper()]
            spellings += [name.replace("'", "’"), name.replace("’", "'")]
            forms.update(dict.fromkeys(spellings, speaker))
    forms |= {speaker: speaker for speaker in speakers}
    by_piece: dict[str, list[tuple[str, str]]] = {}
    for spelling in sorted(forms, key=len, reverse=True):
        if piece := _PIECE.match(spelling):
            by_piece.setdefault(piece[0], []).append((spelling, forms[spelling]))
    return by_piece


def is_also_word(name: str) -> bool:
    return name in ordinary_words() or bool(_ALSO_WORDS.fullmatch(name))


def _is_rare_name(word: str) -> bool:
    known = (ordinary_words(), TITLES, RELATIONS, ROLES)
    return len(word) > 2 and word.isalpha() and not any(word.lower() in words for words in known)


def is_description(speaker: str) -> bool:
    """Whether a label says what someone is ("Mum", "Project Manager") or is a bare letter."""
    words = speaker.lower().split()
    if len(speaker) == 1 and speaker.isascii():
        return True
    if not words or words[0] in first_names() or words[0].rstrip(".") in TITLES:
        return len(words) == 1 and (words[0] in RELATIONS or words[0] in TITLES)
    return words[-1] in ROLES or words[-1] in RELATIONS


def named_others(dialogue: Dialogue) -> tuple[str, ...]:
    """First names in the turns that are no speaker's, in order of appearance."""
    text = "\n".join(turn.text for turn in dialogue.turns)
    taken = {word.lower() for speaker in dialogue.speakers for word in speaker.split()}
    return tuple(
        word
        for word in dict.fromkeys(re.findall(r"\b[A-Z][a-z]{2,}\b", text))
        if (lower := word.lower()) in first_names()
        and not (lower in taken or lower in _SELDOM_PEOPLE or is_also_word(lower))
    )
