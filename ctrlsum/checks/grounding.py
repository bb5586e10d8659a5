"""The check that a summary is drawn from its article."""

from statistics import fmean

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.embedded import EMBEDDED_LANGUAGES
from ctrlsum.checks.finding import Concern, Passage, gettext_noop, scaled
from ctrlsum.text import content_stems

ABOUT = (
    "Looks for text that is not drawn from this article, by shared words and embeddings; "
    "the default policy flags at a score of 1 and fails at 2."
)
FINE = gettext_noop("The summary is drawn from the article.")
ADVICE = gettext_noop(
    "We could not find much of this in the article. Please write only about what this article says."
)

# It stands in where there is no topic, so that the same thresholds hold.
_USUAL_TOPIC_COSINE = 0.25


def signals(case: CheckedSummary) -> tuple[float, float, float]:
    """The share of content words found in the article, closeness to the article, and to the topic."""
    stems = content_stems(case.own_text, case.language)
    shared = (len(stems & case.article_stems) + 1) / (len(stems) + 2)
    topical = case.reading.topic_cosines[case.which] if case.topic else _USUAL_TOPIC_COSINE
    return shared, fmean(case.reading.support), topical


def measure(case: CheckedSummary) -> Concern:
    shared, support, topical = signals(case)
    # Text made up from the topic's phrases shares some words and meaning with any article on that topic, so
    # closeness to the topic is discounted.
    grounded = shared + 2 * support - 0.8 * topical
    weakest = tuple(
        Passage("summary", span.start, span.end)
        for span, cosine in zip(case.sentences, case.reading.support, strict=True)
        if cosine <= max(support, 0.45)
    )
    if case.language == "en":
        return Concern(scaled(grounded, flag=1.16, fail=0.8), ADVICE, weakest)
    # Compounds and inflections hide many of the words that a sound summary shares with its article.
    return Concern(scaled(grounded, flag=0.8, fail=0.3), ADVICE, weakest)


CHECK = CheckKind(
    name="grounding",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=1,
    fail_at=2,
    highest_threshold=10,
    languages=EMBEDDED_LANGUAGES,
    uses_models=True,
    version=2,
)
