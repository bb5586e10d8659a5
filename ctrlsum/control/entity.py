"""Finding where an article names an entity, and the sentences about it."""

import random
import re
from bisect import bisect_right
from collections.abc import Sequence

import regex

from ctrlsum.control.naming import INSTITUTIONS, RANKS, TITLES, WEEKDAYS, name_forms, without_titles_and_dates
from ctrlsum.control.naming import names as names
from ctrlsum.text import STOP_WORDS, Span, fold, sentence_spans, sentences

MIN_FOCUS_WORDS = 40
MAX_FOCUS_WORDS = 70
LEAD = 3
# A letter or digit, but not of a script that puts no space between its words.
_IN_WORD = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}]]"
_WORD_EDGE = regex.compile(rf"(?:(?<!{_IN_WORD})|(?!{_IN_WORD}))", regex.V1)
# A word and perhaps an initial, matched backwards from the start of a surname.
_BEFORE_SURNAME = regex.compile(rf"{_WORD_EDGE.pattern}\p{{L}}+ (?:\p{{L}}\. )?", regex.V1 | regex.REVERSE)
_NOT_GIVEN_NAMES = TITLES | RANKS | WEEKDAYS | STOP_WORDS | {"yesterday", "today", "later", "meanwhile"}


def occurrences(text: str, phrase: str) -> list[Span]:
    """Where the phrase stands as whole words, exactly as it is spelt."""
    parts = regex.findall(r"\S+", phrase)
    if not parts:
        return []
    # The edges are tested apart, since a rater's page would else spend its time compiling them for each name.
    found: list[Span] = []
    for match in regex.finditer(r"\s+".join(map(regex.escape, parts)), text, regex.V1, overlapped=True):
        start, end = match.span()
        overlaps = bool(found) and start < found[-1].end
        if not overlaps and _WORD_EDGE.match(text, start) and _WORD_EDGE.match(text, end):
            found.append(Span(start, end))
    return found


def named_in(text: str, wanted: Sequence[str]) -> list[str]:
    """Those of the names that the text has as whole words. "Syrian" does not name Syria."""
    return [name for name in wanted if occurrences(text, name)]


def spelling(text: str, entity: str) -> str:
    """The entity's whole name as the text spells it. Empty if the text does not give it.

    Letter case, accents, the kind of apostrophe, a title and a middle initial may differ.
    """
    if occurrences(text, entity):
        return entity
    parts = _plain(entity).split()
    while len(parts) > 1 and parts[0].rstrip(".") in TITLES:
        parts.pop(0)
    if not parts:
        return ""
    # The edges are part of the pattern here, since they decide whether a letter is a middle initial.
    name, edge = r"\s+(?:\p{L}\.\s+)?".join(map(regex.escape, parts)), _WORD_EDGE.pattern
    matches = regex.finditer(f"{edge}{name}{edge}", _plain(text), regex.V1)
    found = [text[match.start() : match.end()] for match in matches]
    if len(parts) == 1 and not entity.islower() and not text.islower():
        found = [each for each in found if not each.islower()]  # The word "bush" does not name Bush.
    return found[0] if found else ""


def _plain(text: str) -> str:
    """The text in lower case and without accents. Each character keeps its offset."""
    table = {}
    for letter in set(text):
        # Folding would change the letters of later scripts, such as Hangul, into other letters.
        if letter.isalpha() and ord(letter) < 0x1F00:
            table[ord(letter)] = fold(letter.lower())[:1] or letter
    return text.translate(table).replace("’", "'")


def namesakes(text: str, entity: str) -> list[str]:
    """The text's other names with the same last word: "David Brandt" for "Michelle Brandt"."""
    parts = _plain(entity).split()
    if len(parts) < 2:
        return []
    plain, common = _plain(text), set(regex.findall(r"\b\p{Ll}+", text))
    found, last_end = [], 0
    for surname in occurrences(plain, parts[-1]):
        before = _BEFORE_SURNAME.match(plain, last_end, surname.start)
        if not before:
            continue
        last_end = surname.end
        name = text[before.start() : surname.end]
        given = before.group().split()[0]
        if given in parts or given in _NOT_GIVEN_NAMES or given in common:
            continue
        if name[0].isupper() and name.split()[-1][0].isupper():
            found.append(name)
    return list(dict.fromkeys(found))


def mentions(text: str, entity: str) -> list[Span]:
    """Where `text` names the entity: in full, or by the capitalised last word if nobody else has that."""
    name = spelling(text, entity)
    spans = occurrences(text, name)
    parts = (name or entity).split()
    if len(parts) > 1 and not namesakes(text, entity):
        surname = spelling(text, parts[-1].capitalize() if parts[-1].islower() and not name else parts[-1])
        ends = {span.end for span in spans}
        if surname[:1].isupper():
            spans += [span for span in occurrences(text, surname) if span.end not in ends]
    return sorted(spans, key=lambda span: span.start)


def focus(article: str, entities: Sequence[str]) -> str:
    """The first sentences that name the entities, wherever they are in the article, or an empty string.

    Sentences with a full name are preferred to those with only its last word. If they come to few words, the
    sentences that follow them are added.
    """
    spans = sentence_spans(article)
    if not spans:
        return ""
    texts = [article[span.start : span.end] for span in spans]
    starts = [span.start for span in spans]
    chosen: set[int] = set()
    for entity in entities:
        found = occurrences(article, spelling(article, entity)) + mentions(article, entity)
        named = list(dict.fromkeys(max(bisect_right(starts, span.start) - 1, 0) for span in found))
        following = [index + 1 for index in named if index + 1 < len(texts)]
        taken: dict[str, int] = {}
        for candidates, enough in ((named, MAX_FOCUS_WORDS), (following, MIN_FOCUS_WORDS)):
            for index in candidates:
                if sum(len(text.split()) for text in taken) < enough / len(entities):
                    taken.setdefault(texts[index], index)
        chosen.update(taken.values())
    return " ".join(texts[index] for index in sorted(chosen))


def run_up(text: str, entity: str, *, past: bool = False) -> str:
    """The shortest run from the start of a clause through the entity. Empty if it is absent.

    With `past` it goes on through the next word or mark, so that nothing can be joined on to the name.
    """
    found = []
    for sentence in sentences(text):
        for span in occurrences(sentence, entity)[:1]:
            clause = re.split(r"[:;] | -+ | [–—] ", sentence[: span.start])[-1].lstrip("'\"‘“")
            following = re.match(r"\s*\w+|\s*\S", sentence[span.end :])
            found.append((clause[:1].upper() + clause[1:] + entity, following[0] if following else "."))
    if not found:
        return ""
    run, next_word = min(found, key=lambda each: len(each[0]))
    return run + next_word if past else run


def choose_entities(article: str, entities: Sequence[str], seed: int = 0) -> dict[str, str]:
    """One "important" entity, named in the first three sentences, and one "unimportant", named only later.

    A kind is missing from the result when the article has no such entity. The reference summary plays no
    part, so the choice is no oracle. Titles and dates are left out, and a piece of a name is made whole.
    """
    entities = _whole_names(article, entities)
    lead = " ".join(sentences(article)[:LEAD])
    groups: dict[str, list[str]] = {"important": [], "unimportant": []}
    for entity in sorted(set(entities)):
        if not any(entity != other and f" {entity} " in f" {other} " for other in entities):
            groups["important" if mentions(lead, entity) else "unimportant"].append(entity)
    chance = random.Random(f"{seed}:{article}")
    return {group: chance.choice(found) for group, found in groups.items() if found}


def _whole_names(article: str, entities: Sequence[str]) -> list[str]:
    """Drop titles and complete the pieces of names.

    A recognizer may give "Dr" as a name, or "Fenny" and "Road School" for one school.
    """
    pieces = {name for entity in entities for name in without_titles_and_dates(entity)}
    forms = name_forms(article)
    whole = []
    for piece in sorted(pieces):
        longer = [form for form in forms if f" {piece} " in f" {form} " and form != piece]
        # The one word before a full name is more often a job, as in "Ecologist Bram Ketteridge".
        after_job = " " in piece and any(form.partition(" ")[2] == piece for form in longer)
        if piece in forms or not longer or (after_job and piece.split()[-1] not in INSTITUTIONS):
            whole.append(piece)
        else:
            whole.append(longer[0])
    return whole
