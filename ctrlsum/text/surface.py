"""The casing and spacing of summaries, which can tell a rater what system wrote them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import regex

from ctrlsum.text.segment import without_sentence_marks

# A habit gives systems away if their shares of summaries with it are this far apart.
TELLING_GAP = 0.25

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_BRACKET_NAME = regex.compile("|".join(_BRACKETS), regex.IGNORECASE)
_STRAIGHT_QUOTES = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"'})
_ENDING = r"(?i:['’](?:s|re|ve|ll|d|m)|n['’]t)\b"
# A space that a tokeniser puts in and a writer does not. The full stop of " .5" belongs to its number.
_LOOSE_SPACE = regex.compile(
    rf" (?=[,;:!?.]+(?![\p{{L}}\p{{N}}])|[%)\]}}])|(?<=[\p{{L}}\p{{N}}.]) (?={_ENDING})"
    r"|(?<=[(\[{]) |(?<=[$£#]|(?<!\p{N} ?)€) (?=\p{N})"
)
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_SENTENCE_END = regex.compile(r"[.!?]['\")\]]* |\n")
_LINE_END = regex.compile(r"(?<=[.!?]['\"’”]? ?)\n")
_APOSTROPHE = ("'", "’")
# A full stop after one of these, or after a single letter, seldom ends a sentence.
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "st", "vs", "etc", "jr", "sr", "inc", "ltd", "approx"})


def _matches(pattern: str) -> Callable[[str], bool]:
    compiled = regex.compile(pattern)
    return lambda text: bool(compiled.search(text))


def _has_case(text: str) -> bool:
    """Whether most of its letters have capitals. An acronym in an Arabic sentence says nothing."""
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(letter.lower() != letter.upper() for letter in letters) > len(letters)


# Each completes "Summaries have ...". The first test is whether a summary could show the habit at all,
# so that a system is not singled out for using more commas than another.
HABITS: Mapping[str, tuple[Callable[[str], bool], Callable[[str], bool]]] = {
    "no capital letters": (_has_case, str.islower),
    "only capital letters": (_has_case, str.isupper),
    "a space before a full stop": (_matches(r"\.(?:\s|$)"), _matches(r" \.(?:\s|$)")),
    "a space before a comma": (_matches(r",\s"), _matches(r" ,")),
    "contractions split in two": (_matches(_ENDING), _matches(rf"\w {_ENDING}")),
    "a tokeniser's symbols for brackets or quotes": (
        _matches(rf'(?i:{_BRACKET_NAME.pattern})|``|[(\["“]'),
        _matches(rf"(?i:{_BRACKET_NAME.pattern})|(?<!`)``(?!`)"),
    ),
    "markup between sentences": (bool, lambda text: without_sentence_marks(text) != text),
}


@dataclass(frozen=True)
class Tell:
    """A habit that some systems have and others lack, with how often each shows it where it could."""

    habit: str
    having: Mapping[str, float]
    lacking: Mapping[str, float]


def tells(summaries: Mapping[str, Sequence[str]]) -> list[Tell]:
    """The habits by which the systems can be told apart, given each system's summaries of the same items."""
    found = []
    for habit, (could_show, shows) in HABITS.items():
        chances = {system: list(filter(could_show, texts)) for system, texts in summaries.items()}
        shares = {system: sum(map(shows, texts)) / len(texts) for system, texts in chances.items() if texts}
        threshold = min(shares.values(), default=0) + TELLING_GAP
        having = {system: share for system, share in shares.items() if share >= threshold}
        if having:
            lacking = {system: share for system, share in shares.items() if system not in having}
            found.append(Tell(habit, having, lacking))
    return found


def normalise(summaries: Sequence[str], source: str) -> list[str]:
    """One item's summaries, with ordinary spacing and with each word cased as the source has it.

    A summary's own capitals are never simply kept, since a system that writes none would still stand out.
    A word that is not in the source takes its case from all the summaries together, the same in each.
    """
    spaced = [_respaced(summary) for summary in summaries]
    from_source, from_summaries = _Casing([source]), _Casing(spaced)
    return [_recased(text, from_source, from_summaries) for text in spaced]


def _respaced(text: str) -> str:
    lines = (" ".join(line.split()) for line in without_sentence_marks(text).splitlines())
    # A line break is kept only where it alone ends a sentence.
    text = _LINE_END.sub(" ", "\n".join(filter(None, lines)))
    text = _BRACKET_NAME.sub(lambda match: _BRACKETS.get(match[0].lower(), match[0]), text)
    text = _LOOSE_SPACE.sub("", text.translate(_STRAIGHT_QUOTES))
    return _LOOSE_SPACE.sub("", _with_quotes_attached(text))


def _with_quotes_attached(text: str) -> str:
    """Join each quotation mark that stands alone to the words that it encloses."""
    pieces: list[str] = []
    opening, in_double_quotes = "", False
    for token in text.split(" "):
        is_double = token in ('"', "``", "''")
        opens = token in ("`", "``") or (token == '"' and not in_double_quotes)
        if is_double:
            in_double_quotes = opens
        elif token.count('"') % 2:
            in_double_quotes = not in_double_quotes
        if not is_double and token not in ("`", "'"):
            pieces.append(opening + token)
            opening = ""
        elif opens or opening or not pieces:
            opening += '"' if is_double else "'"
        else:
            pieces[-1] += '"' if is_double else "'"
    return " ".join([*pieces, opening]).strip()


@dataclass(frozen=True)
class _Word:
    text: str
    # What stands between the word before and this one.
    gap: str
    previous: str
    starts_sentence: bool

    @property
    def key(self) -> str:
        """The "s" of "Ann's" is not the "S" of "U.S."."""
        joined = self.gap if self.gap in (*_APOSTROPHE, ".") else ""
        return joined.translate(_STRAIGHT_QUOTES) + self.text.lower()


def _words(text: str) -> Iterator[_Word]:
    previous, end = "", 0
    for match in _WORD.finditer(text):
        gap = text[end : match.start()]
        is_initial = len(previous) == 1 and previous.isalpha() and text[end - 2 : end - 1] not in _APOSTROPHE
        abbreviated = gap == ". " and (is_initial or previous in _ABBREVIATIONS)
        starts = not previous or (bool(_SENTENCE_END.search(gap)) and not abbreviated)
        yield _Word(match[0], gap, previous, starts)
        previous, end = match[0].lower(), match.end()


class _Casing:
    """How some texts write each word, alone and after another word."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        # At the start of a sentence any word has a capital, so this is the weakest evidence.
        self.opening: dict[str, str] = {}
        for text in texts:
            if text.islower() or text.isupper():
                continue
            for word in _words(text):
                if word.starts_sentence:
                    self.opening[word.key] = word.text
                else:
                    self.forms["", word.key][word.text] += 1
                    self.forms[word.previous, word.key][word.text] += 1

    def of(self, word: _Word) -> str | None:
        for previous in (word.previous, ""):
            if forms := self.forms.get((previous, word.key)):
                return max(sorted(forms, reverse=True), key=forms.__getitem__)
        # More than the first letter, as in "NASA", is no accident of position.
        opening = self.opening.get(word.key, "")
        return opening if opening[1:] != opening[1:].lower() else None


def _recased(text: str, from_source: _Casing, from_summaries: _Casing) -> str:
    pieces, length = [], 0
    for word in _words(text):
        form = from_source.of(word) or from_summaries.of(word) or word.text.lower()
        if word.starts_sentence and form.islower() and len(form[0].title()) == 1:
            form = form[0].title() + form[1:]
        pieces += [word.gap, form]
        length += len(word.gap) + len(word.text)
    return "".join(pieces) + text[length:]
