"""The check that each summary is about its own topic."""

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop, scaled, worst
from ctrlsum.checks.reuse import likeness
from ctrlsum.text import content_stems, is_latin

ABOUT = (
    "Looks for a summary that misses its topic, a swapped pair, and two summaries that say the same, "
    "by LDA and embeddings; the default policy flags at a score of 1 and fails at 2."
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


# Honest summaries often have a weak topic signal, so most signals stop short of the default policy's failure.
_FLAG_ONLY = 1.9


def _fit(case: CheckedSummary, summary: int, topic: int) -> float:
    """How well one of the attempt's summaries fits one of its topics."""
    reading = case.readings[summary]
    return reading.topic_cosines[topic] + (reading.topic_shares[topic] if reading.topic_shares else 0)


def _gain_from_swapping(case: CheckedSummary, other: int) -> float:
    """How much better both summaries would fit each other's topic, or -1 if the other cannot be read."""
    own = case.which
    if not case.readings[other].support or not is_latin(case.attempt.summaries[other]):
        return -1
    own_gain = _fit(case, own, other) - _fit(case, own, own)
    other_gain = _fit(case, other, own) - _fit(case, other, other)
    return min(own_gain, other_gain)


def measure(case: CheckedSummary) -> Concern:
    own = case.which
    topic = case.topic
    assert topic is not None
    others = [other for other, theirs in enumerate(case.attempt.topics) if other != own and theirs]
    if case.lda_only and topic.words and case.reading.topic_shares:
        return Concern(scaled(case.reading.topic_shares[own], flag=0.02, fail=0.01), ADVICE)
    topic_words_used = content_stems(case.summary) & content_stems(f"{topic.words}, {topic.phrases}")
    off_topic = scaled(_fit(case, own, own) + 0.03 * len(topic_words_used), flag=0.0, fail=-0.15)
    swapped = scaled(
        max((_gain_from_swapping(case, other) for other in others), default=-1), flag=0.1, fail=0.3
    )
    same_meaning = scaled(case.reading.twin_cosine, flag=0.98, fail=1.03)
    likenesses = [likeness(case.summary, case.attempt.summaries[other]) for other in others]
    same_words = scaled(max(likenesses, default=0), flag=0.85, fail=0.97)
    whole = (Passage("summary", 0, len(case.summary)),)
    return worst(
        Concern(min(_FLAG_ONLY, off_topic), ADVICE),
        Concern(min(_FLAG_ONLY, swapped), SWAPPED),
        Concern(min(_FLAG_ONLY, same_meaning), SAME, whole),
        Concern(same_words, SAME, whole),
    )


CHECK = CheckKind(
    name="topic",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=1,
    fail_at=2,
    highest_threshold=3,
    languages=("en",),
    uses_models=True,
    uses_lda_only=True,
    needs_topic=True,
)
