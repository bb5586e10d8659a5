"""Names and numbers that the article lacks."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np
import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop
from ctrlsum.text import STOP_WORDS, Span, content_words, fold, stem, words

ABOUT = (
    "Looks for names and numbers that the article lacks, allowing for case, possessives, initials and slips "
    "of spelling; the score counts them, and is under 1 when the only ones follow from the context."
)
FINE = gettext_noop("The names and numbers are the article's.")
ADVICE = gettext_noop("Please check your names and numbers against the article.")
MISSING = gettext_noop(
    "We could not find %(names)s in the article. Please check your names and numbers against the article."
)

_UNEXPECTED = 10  # Nats. "England" beside "the Premier League" costs far less; a name from elsewhere, more.
_NAME_WORD = regex.compile(r"\b(?!(?:of|and|the|for)\b)\p{L}+")
_NUMBER = regex.compile(r"[0-9]{1,15}(?:,[0-9]{3}){0,4}(?:\.[0-9]{1,9})?")
_CLOCK = regex.compile(r"\b\d\d?:\d\d\b")  # Left alone: there are too many ways to write one time.
_SMALL = 12  # Writers count things for themselves, so numbers up to this one are not checked.
_ONES = "one two three four five six seven eight nine"
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_SPELT = {
    **dict(zip(_ONES.split(), range(1, 10), strict=True)),
    **dict(zip(_TEENS.split(), range(13, 20), strict=True)),
    **dict(zip(_TENS.split(), range(20, 101, 10), strict=True)),
}


def _slips_allowed(word: str) -> int:
    if len(word) < 3:
        return 0
    return 1 if len(word) < 8 else 2


def _is_near(word: str, words_by_initial: dict[str, list[str]]) -> bool:
    """Whether it is a word of the article but for a slip of spelling, or for its ending (Syria, Syrian)."""
    alike = words_by_initial.get(word[:1], [])
    if process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=_slips_allowed(word)):
        return True
    return len(word) >= 5 and any(other[:5] == word[:5] for other in alike)


def _names(case: CheckedSummary) -> Iterator[tuple[Span, float]]:
    """Each name that the article lacks, with a weight up to 1."""
    folded = {fold(word) for word in set(case.article_words) - STOP_WORDS}
    by_initial = {initial: list(group) for initial, group in groupby(sorted(folded), lambda word: word[:1])}
    unspaced = "".join(case.article_words).replace("'", "")
    first_letters = (word[0] for word in _NAME_WORD.findall(case.attempt.article))
    capitals = "".join(letter if letter.isupper() else " " for letter in first_letters)
    for span, kind in case.reading.names:
        name = case.own_text[span.start : span.end]
        parts = [fold(word) for word in content_words(name) if not word[0].isdigit()]
        unknown = [
            word for word in parts if stem(word) not in case.article_stems and not _is_near(word, by_initial)
        ]
        joined = "".join(words(name))
        abbreviated = "".join(word[0] for word in parts)
        if (
            not unknown
            or (len(joined) > 5 and joined in unspaced)  # "alqaeda" for "al-Qaeda"
            or (name.isupper() and joined.upper() in capitals)  # "WHO" for "World Health Organization"
            or (len(parts) > 1 and abbreviated in folded)  # "World Health Organization" for "WHO"
        ):
            continue
        weight = sum(case.reading.costs(span)) / _UNEXPECTED
        if len(unknown) < len(parts):
            weight /= 1.7  # Part of the name is in the article, as with "Barack Obama" for "Obama".
        elif kind == "PER" and len(parts) > 1:
            weight = 1
        # The recognizer is least reliable on bare initials, caps lock and words with no capital.
        is_reliable = name[0].isupper() and not name.isupper()
        yield span, min(weight, 1 if is_reliable else 0.9)


def _values(text: str) -> Iterator[tuple[Span, float]]:
    for match in _NUMBER.finditer(text):
        yield Span(*match.span()), float(match[0].replace(",", ""))


def _article_numbers(case: CheckedSummary) -> set[float]:
    """The numbers that the article gives in digits or spells out, such as "twenty-five"."""
    known = {value for _, value in _values(case.attempt.article)}
    spelt = [_SPELT.get(word, 0) for word in case.article_words]
    known.update(spelt)
    known.update(tens + ones for tens, ones in pairwise(spelt) if tens >= 20 and ones < 10)
    return known


def _numbers(case: CheckedSummary) -> Iterator[tuple[Span, float]]:
    """Each number that the article neither gives, spells out nor comes close to, with a weight of 1."""
    known = _article_numbers(case)
    in_any_unit = np.outer([0, *known], [1, 1e3, 1e6])  # "2.5 million" may come back as "2,500,000".
    without_times = _CLOCK.sub(lambda time: " " * len(time[0]), case.own_text)
    for span, value in _values(without_times):
        if value <= _SMALL or value in known:
            continue
        is_year = 1900 <= value <= 2100
        if is_year and f"-{value % 100:02.0f}" in case.attempt.article:  # 2015 for "2014-15"
            continue
        is_rounded = value % 10 == 0 and not is_year
        slack = 0.1 * value if is_rounded else 0.99
        if np.abs(in_any_unit - value).min() > slack:
            yield span, 1


def measure(case: CheckedSummary) -> Concern:
    missing = sorted([*_names(case), *_numbers(case)], key=lambda item: item[0].start)
    heaviest = max((weight for _, weight in missing), default=0)
    spans = [span for span, weight in missing if weight == heaviest]
    quoted = list(dict.fromkeys(f"“{case.own_text[span.start : span.end][:60]}”" for span in spans))
    return Concern(
        len(quoted) if heaviest == 1 else heaviest,
        MISSING,
        tuple(Passage("summary", span.start, span.end) for span in spans),
        {"names": ", ".join(quoted[:3])},
    )


CHECK = CheckKind(
    name="entities",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=1,
    fail_at=4,
    languages=("en",),
    uses_models=True,
    version=2,
)
