"""Marks as text, which is how they travel from a rater's page, a spreadsheet or a design file.

Each line is one mark, such as `contradicted: 900 people => 600 people`. After the arrow is the evidence in
the source. `#2` after the words picks their second occurrence. In place of words, the page's script writes
offsets, as in `contradicted: [4-14]`.
"""

import unicodedata
from collections.abc import Sequence

import regex
from django.utils.translation import gettext

from annotate.designs.kinds.base import BadAnswer
from annotate.designs.kinds.spans import MAX_MARKS, StoredMark, in_order
from annotate.languages.wording import grouped

NO_ERRORS = "none"
ARROW = "=>"
# In characters.
MAX_TYPED = 20_000

_WORDS_FOR_NONE = (NO_ERRORS, "no errors", "no error", "0")
_OFFSETS = regex.compile(r"\[([0-9]{1,7})-([0-9]{1,7})\]")
_OCCURRENCE = regex.compile(r"(.+?) #([0-9]{1,4})")
_QUOTED = regex.compile(r"[\"“„«'‘](.+)[\"”“»'’]")
_WORD_CHARACTER = r"[\p{L}\p{M}\p{N}]"
# Other scripts join words, or attach particles to them, but 40 is no part of 400.
_NO_SPLIT = r"(?!(?<=[\p{Latin}0-9])[\p{Latin}0-9])"
_CHARACTER = regex.compile(r"\X")
# A spreadsheet curls quotation marks as they are typed.
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def write_marks(marks: Sequence[StoredMark], text: str = "", source: str = "") -> str:
    """As offsets or, given the texts, as the words that are marked."""

    def place(start: int, end: int, within: str) -> str:
        return within[start:end] or f"[{start}-{end}]"

    lines = []
    for mark in marks:
        line = f"{mark['categories'][0]}: {place(mark['start'], mark['end'], text)}"
        if evidence := mark.get("evidence"):
            line += f" {ARROW} {place(evidence['start'], evidence['end'], source)}"
        lines.append(line)
    return "\n".join(lines) or NO_ERRORS


def read_marks(typed: str, categories: Sequence[str], text: str, source: str) -> list[StoredMark]:
    """With no `source`, evidence is refused. Raises `BadAnswer`."""
    if len(typed) > MAX_TYPED:
        problem = gettext("The marks of one summary can take at most %(limit)s characters.")
        raise BadAnswer(problem % {"limit": grouped(MAX_TYPED)})
    if typed.strip().casefold().removesuffix(".") in _WORDS_FOR_NONE:
        return []
    # In a spreadsheet a new line is awkward to type, so a semicolon before a category starts one too.
    pieces = regex.split(
        r"[\r\n]|[;；](?=\s*\L<names>\s*[:：])", typed, flags=regex.IGNORECASE, names=categories
    )
    lines = [" ".join(piece.split()) for piece in pieces if piece.strip()]
    if not lines:
        raise BadAnswer(gettext("Mark each error, or say that there are none."))
    if len(lines) > MAX_MARKS:
        raise BadAnswer(gettext("One summary can have at most %(limit)s marks.") % {"limit": MAX_MARKS})
    return in_order(_read_line(line, categories, text, source) for line in lines)


def _read_line(line: str, categories: Sequence[str], text: str, source: str) -> StoredMark:
    if line.casefold() in _WORDS_FOR_NONE:
        raise BadAnswer(gettext("This has both marks and “none”. Keep one or the other."))
    name, _, rest = regex.sub("[:：]", ":", line, count=1).partition(":")
    named = [category for category in categories if same_name(category) == same_name(name)]
    words, arrow, evidence = (part.strip() for part in rest.partition(ARROW))
    if not named or not words:
        problem = gettext(
            "Write “%(line)s” as a category, a colon and the wrong words. The categories are: %(categories)s."
        )
        raise BadAnswer(problem % {"line": line[:60], "categories": ", ".join(categories)})
    # Translators: this and "the source" fill %(text)s, as the place in which to look.
    start, end = _locate(words, text, gettext("the summary"))
    mark: StoredMark = {"start": start, "end": end, "categories": named[:1]}
    if arrow and not source:
        problem = gettext("This question takes no evidence, so leave out %(arrow)s and what follows it.")
        raise BadAnswer(problem % {"arrow": ARROW})
    if evidence:
        start, end = _locate(evidence, source, gettext("the source"))
        mark["evidence"] = {"start": start, "end": end, "source_length": len(source)}
    return mark


def same_name(category: str) -> str:
    """The form in which the names of categories are compared."""
    return " ".join(unicodedata.normalize("NFC", category).casefold().split())


def _locate(place: str, text: str, where: str) -> tuple[int, int]:
    if offsets := _OFFSETS.fullmatch(place):
        start, end = int(offsets[1]), int(offsets[2])
        if not start < end <= len(text):
            problem = gettext("The mark at %(place)s is not within %(text)s. Remove it, and mark it again.")
            raise BadAnswer(problem % {"place": place, "text": where})
        return _whole_characters(text, start, end)
    wanted = None
    found = _occurrences(place, text)
    if not found and (numbered := _OCCURRENCE.fullmatch(place)):
        place, wanted = numbered[1], int(numbered[2])
        found = _occurrences(place, text)
    details = {"words": place[:60], "text": where, "times": len(found), "number": wanted}
    if not found:
        raise BadAnswer(gettext("“%(words)s” is not in %(text)s. Copy the words exactly.") % details)
    if wanted is None and len(found) > 1:
        problem = gettext(
            "“%(words)s” is in %(text)s %(times)s times. "
            "Copy more words, or add a space and #1 for the first, #2 for the second, and so on."
        )
        raise BadAnswer(problem % details)
    if wanted is not None and not 1 <= wanted <= len(found):
        problem = gettext("There is no “%(words)s” number %(number)s in %(text)s. The last is #%(times)s.")
        raise BadAnswer(problem % details)
    return _whole_characters(text, *found[(wanted or 1) - 1])


def _occurrences(words: str, text: str) -> list[tuple[int, int]]:
    """Whole words are preferred, so that "he" is not found in "the". Case and spacing do not matter."""
    text = text.translate(_STRAIGHT_QUOTES)
    spellings = (unicodedata.normalize(form, words) for form in ("NFC", "NFD"))
    patterns = [
        r"\s+".join(map(regex.escape, each.translate(_STRAIGHT_QUOTES).split()))
        for each in dict.fromkeys([words, *spellings])
    ]
    anywhere = f"(?:{'|'.join(patterns)})"
    for pattern in (
        f"(?<!{_WORD_CHARACTER}){anywhere}(?!{_WORD_CHARACTER})",
        f"{_NO_SPLIT}{anywhere}{_NO_SPLIT}",
    ):
        if found := [match.span() for match in regex.finditer(pattern, text, regex.IGNORECASE)]:
            return found
    quoted = _QUOTED.fullmatch(words)
    if quoted and quoted[1].strip() and not _QUOTED.fullmatch(quoted[1]):
        return _occurrences(quoted[1], text)
    return []


def _whole_characters(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span so that it splits no emoji, and no letter from its combining marks."""
    if text.isascii():
        return start, end
    line = text.rfind("\n", 0, start) + 1
    for character in _CHARACTER.finditer(text, line):
        if character.start() <= start < character.end():
            start = character.start()
        if character.end() >= end:
            return start, character.end()
    return start, end
