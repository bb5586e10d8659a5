"""The check that a summary is readable prose."""

from statistics import fmean

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop, scaled, worst
from ctrlsum.text import STOP_WORDS, ngrams, words

ABOUT = (
    "Looks for word salad, fragments, keyword lists and synonym-spun copies, with a language model; "
    "the default policy flags at a score of 1 and fails at 2."
)
FINE = gettext_noop("The summary reads as sentences.")
ADVICE = gettext_noop(
    "Parts of this are hard to follow. Please read it over and write complete, plain sentences."
)
LIST = gettext_noop("This reads more like notes or a list of keywords. Please write complete sentences.")
REPEATED = gettext_noop(
    "This says the same thing more than once. Please make each sentence add something new."
)

_ORDINARY = 4.0  # Nats a token, in honest summaries.


def measure(case: CheckedSummary) -> Concern:
    costs = {span: case.reading.costs(span) or [_ORDINARY] for span in case.sentences}
    # A few ordinary tokens are averaged in, so that one odd name cannot condemn a short text.
    token_costs = [cost for sentence in costs.values() for cost in sentence]
    mean_cost = fmean([_ORDINARY] * 5 + token_costs)
    hardest = tuple(
        Passage("summary", span.start, span.end) for span in costs if fmean(costs[span]) >= mean_cost
    )

    found = words(case.summary)
    # Notes and keyword lists lack function words. The 2 in 5 that is added steadies a short text's share.
    function_share = (sum(word in STOP_WORDS for word in found) + 2) / (len(found) + 5)
    runs = ngrams(found, 4)
    repeated_share = (len(runs) - len(set(runs))) / max(len(runs), 1)
    return worst(
        Concern(scaled(mean_cost, flag=5.3, fail=6.5), ADVICE, hardest),
        Concern(scaled(function_share, flag=0.18, fail=0.1), LIST),
        Concern(scaled(repeated_share, flag=0.3, fail=0.5), REPEATED),
    )


CHECK = CheckKind(
    name="language",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=1,
    fail_at=2,
    highest_threshold=10,
    languages=("en",),
    uses_models=True,
)
