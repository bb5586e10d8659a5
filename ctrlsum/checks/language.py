"""The check that a summary is readable prose."""

from statistics import fmean

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop, scaled, worst
from ctrlsum.text import is_latin, language_of, ngrams, stop_words, words

ABOUT = (
    "Looks for repetition, keyword lists, text in another language and, in English, word salad and "
    "synonym-spun copies; the default policy flags at a score of 1 and fails at 2."
)
FINE = gettext_noop("The summary reads as sentences.")
ADVICE = gettext_noop(
    "Parts of this are hard to follow. Please read it over and write complete, plain sentences."
)
LIST = gettext_noop("This reads more like notes or a list of keywords. Please write complete sentences.")
REPEATED = gettext_noop(
    "This says the same thing more than once. Please make each sentence add something new."
)
OTHER_LANGUAGE = gettext_noop("This seems to be in another language. Please write in the article's language.")

_ORDINARY = 4.0  # Nats a token, in honest summaries.
# Telling a short text's language can go wrong, so the default policy only flags it.
_OTHER_LANGUAGE_SCORE = 1.5
# Some languages have few function words even in prose, so their share is judged only where it was measured.
_WITH_FUNCTION_WORDS = ("en", "de", "es")


def measure(case: CheckedSummary) -> Concern:
    if _is_in_another_language(case):
        return Concern(_OTHER_LANGUAGE_SCORE, OTHER_LANGUAGE)
    found = words(case.own_text)
    runs = ngrams(found, 4)
    repeated_share = (len(runs) - len(set(runs))) / max(len(runs), 1)
    concerns = [_surprise(case)] if case.language == "en" else []
    if case.language in _WITH_FUNCTION_WORDS:
        # Notes and keyword lists lack function words. The 2 in 5 that is added steadies a short text's share.
        function_share = (_function_words(found, case.language) + 2) / (len(found) + 5)
        concerns.append(Concern(scaled(function_share, flag=0.18, fail=0.1), LIST))
    return worst(*concerns, Concern(scaled(repeated_share, flag=0.3, fail=0.5), REPEATED))


def _is_in_another_language(case: CheckedSummary) -> bool:
    """A guess at a few sentences often names a related language, so their script or words must agree."""
    guess = language_of(case.own_text)
    if guess in (case.language, language_of(case.attempt.article)):
        return False
    if is_latin(case.own_text) != is_latin(case.attempt.article):
        return True
    found = words(case.own_text)
    return _function_words(found, guess) >= 2 * _function_words(found, case.language) + 3


def _function_words(found: list[str], language: str) -> int:
    return sum(word in stop_words(language) for word in found)


def _surprise(case: CheckedSummary) -> Concern:
    costs = {span: case.reading.costs(span) or [_ORDINARY] for span in case.sentences}
    # Some ordinary tokens are averaged in, so that one odd name cannot condemn a short text.
    token_costs = [cost for sentence in costs.values() for cost in sentence]
    mean_cost = fmean([_ORDINARY] * 15 + token_costs)
    hardest = tuple(
        Passage("summary", span.start, span.end) for span in costs if fmean(costs[span]) >= mean_cost
    )
    return Concern(scaled(mean_cost, flag=5.25, fail=6.2), ADVICE, hardest)


CHECK = CheckKind(
    name="language",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=1,
    fail_at=2,
    highest_threshold=10,
    uses_models=True,
    version=2,
)
