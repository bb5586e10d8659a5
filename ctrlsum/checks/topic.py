"""The check that each summary is about its own topic."""

from math import sqrt

import numpy as np

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary, TopicSigns
from ctrlsum.checks.drawing import stems_of
from ctrlsum.checks.embedded import EMBEDDED_LANGUAGES
from ctrlsum.checks.finding import Concern, Passage, gettext_noop, scaled, worst
from ctrlsum.checks.reuse import likeness
from ctrlsum.text import content_stems

ABOUT = (
    "Looks for a summary that misses its topic, a swapped pair, and two summaries that say the same, "
    "by their wording and the passages that they draw on; "
    "the default policy flags at a score of 1 and fails at 2."
)
FINE = gettext_noop("The summary fits its topic.")
ADVICE = gettext_noop(
    "This does not seem to be about its topic. Please focus on what the article says about that topic."
)
SWAPPED = gettext_noop(
    "This and another summary seem to fit each other's topic better. "
    "Please check that they are in the right boxes."
)
SAME = gettext_noop(
    "This says nearly the same as another of your summaries. Please make each one about its own topic."
)


# Honest summaries often have a weak topic signal, so most signs stop short of the default policy's failure.
_FLAG_ONLY = 1.9
# A topic of few words is far from most sentences, even those that are about it, so it needs less evidence.
_TOPIC_SIZES = (1, 2, 5, 12)
_EVIDENCE_NEEDED = (0.0, 0.06, 0.12, 0.45)
_MORE_WITH_LDA = 0.17


def _has_lda(case: CheckedSummary, topic: int) -> bool:
    brief = case.attempt.topics[topic]
    return bool(brief and brief.words and case.reading.topic_shares)


def _signs(case: CheckedSummary, summary: int, topic: int) -> TopicSigns:
    reading = case.readings[summary]
    if reading.topic_signs:
        return reading.topic_signs[topic]
    # A program that makes its own readings may give only the cosines.
    return TopicSigns(reading.topic_cosines[topic], reading.topic_cosines[topic], 0, 0)


def _fit(case: CheckedSummary, summary: int, topic: int) -> float:
    """How well the wording of one of the attempt's summaries fits one of its topics."""
    stems = content_stems(case.attempt.own_texts[summary], case.language)
    words_used = len(stems & stems_of(case.attempt.topics[topic], case.language))
    share = case.readings[summary].topic_shares[topic] if _has_lda(case, topic) else 0
    return _signs(case, summary, topic).cosine + 0.125 * sqrt(words_used) + 0.22 * sqrt(max(share, 0))


def evidence(case: CheckedSummary) -> float:
    """How far the summary, and the passages that it draws on, are about its topic, beyond what is needed."""
    own = case.which
    signs = _signs(case, own, own)
    drawn = 0.75 * signs.drawn_cosine + 0.35 * sqrt(signs.drawn_words) + 1.5 * sqrt(max(signs.drawn_share, 0))
    size = float(len(stems_of(case.topic, case.language)))
    if case.language in ("zh", "ja"):
        size /= 2  # Each character is counted, and most words have two.
    needed = float(np.interp(size, _TOPIC_SIZES, _EVIDENCE_NEEDED))
    if _has_lda(case, own):
        needed += _MORE_WITH_LDA
    return _fit(case, own, own) + drawn - needed


def gain_from_swapping(case: CheckedSummary, other: int) -> float:
    """How much better this summary and another would fit each other's topic."""
    own = case.which
    swapped = _fit(case, own, other) + _fit(case, other, own)
    return swapped - _fit(case, own, own) - _fit(case, other, other)


def measure(case: CheckedSummary) -> Concern:
    own = case.which
    if case.lda_only and _has_lda(case, own):
        return Concern(scaled(case.reading.topic_shares[own], flag=0.02, fail=0.01), ADVICE)
    concerns = [Concern(min(_FLAG_ONLY, scaled(evidence(case), flag=0.0, fail=-0.5)), ADVICE)]
    whole = (Passage("summary", 0, len(case.summary)),)
    for other, topic in enumerate(case.attempt.topics):
        if other == own or topic is None or not case.readings[other].support:
            continue
        # A typed topic has fewer words to go by, so its gain varies more by chance.
        flag_at = 0.2 if case.topic and case.topic.words else 0.25
        swapped = scaled(gain_from_swapping(case, other), flag=flag_at, fail=flag_at + 0.4)
        same_meaning = scaled(case.reading.twin_cosine, flag=0.98, fail=1.03)
        same_words = scaled(likeness(case.own_text, case.attempt.own_texts[other]), flag=0.85, fail=0.97)
        concerns += [
            Concern(min(_FLAG_ONLY, swapped), SWAPPED),
            Concern(min(_FLAG_ONLY, same_meaning), SAME, whole),
            Concern(same_words, SAME, whole),
        ]
    return worst(*concerns)


CHECK = CheckKind(
    name="topic",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=1,
    fail_at=2,
    highest_threshold=3,
    languages=EMBEDDED_LANGUAGES,
    uses_models=True,
    uses_lda_only=True,
    version=2,
    needs_topic=True,
)
