"""Is each summary about its own topic?"""

from rapidfuzz.distance import Indel

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern, Passage, scaled, worst
from ctrlsum.text import words

ABOUT = (
    "Looks for a summary that misses its topic, a swapped pair, and two summaries that say the same, "
    "by LDA and embeddings; the default policy flags at a score of 1 and fails at 2."
)
FINE = "The summary fits its topic."
ADVICE = "This does not seem to be about its topic. Please focus on what the article says about that topic."
SWAPPED = (
    "Each summary seems to fit the other one's topic better. Please check that they are in the right boxes."
)
SAME = "Your two summaries say nearly the same. Please make each one about its own topic."


def measure(case: Case) -> Concern:
    own, other = case.which, 1 - case.which
    if case.lda_only:
        return Concern(scaled(case.reading.topic_shares[own], flag=0.02, fail=0.01), ADVICE)
    fit = [[c + s / 2 for c, s in zip(r.topic_cosines, r.topic_shares, strict=True)] for r in case.readings]
    swapped = min(fit[own][other] - fit[own][own], fit[other][own] - fit[other][other])
    same = Indel.normalized_similarity(*map(words, case.attempt.summaries))
    return worst(
        Concern(min(1.9, scaled(fit[own][own], flag=0.0, fail=-0.15)), ADVICE),
        Concern(min(1.9, scaled(swapped, flag=0.15, fail=0.3)), SWAPPED),
        Concern(scaled(same, flag=0.8, fail=0.95), SAME, (Passage("summary", 0, len(case.summary)),)),
    )
