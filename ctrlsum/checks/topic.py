"""Is each summary about its own topic?"""

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern, Passage, scaled, worst
from ctrlsum.checks.reuse import likeness
from ctrlsum.text import content_stems, is_latin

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
    fit = [[c + s for c, s in zip(r.topic_cosines, r.topic_shares, strict=True)] for r in case.readings]
    swapped = min(fit[own][other] - fit[own][own], fit[other][own] - fit[other][other])
    if not (case.readings[other].support and is_latin(case.attempt.summaries[other])):
        swapped = -1
    brief = case.attempt.topics[own]
    named = content_stems(case.summary) & content_stems(f"{brief.words}, {brief.phrases}")
    whole = (Passage("summary", 0, len(case.summary)),)
    # Honest summaries often have a weak topic signal, so under the default policy only sameness can fail.
    return worst(
        Concern(min(1.9, scaled(fit[own][own] + 0.03 * len(named), flag=0.0, fail=-0.15)), ADVICE),
        Concern(min(1.9, scaled(swapped, flag=0.1, fail=0.3)), SWAPPED),
        Concern(min(1.9, scaled(case.reading.twin_cosine, flag=0.98, fail=1.03)), SAME, whole),
        Concern(scaled(likeness(*case.attempt.summaries), flag=0.85, fail=0.97), SAME, whole),
    )
