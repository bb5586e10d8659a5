"""Is this readable prose?"""

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern, scaled

ABOUT = (
    "Looks for word salad, fragments, keyword lists and synonym-spun copies, with a language model; "
    "the default policy flags at a score of 1 and fails at 2."
)
FINE = "The summary reads as sentences."
ADVICE = "Parts of this are hard to follow. Please read it over and write complete, plain sentences."


def measure(case: Case) -> Concern:
    costs = [min(cost, 12) for cost in case.reading.surprisal]
    return Concern(scaled(sum(costs) / len(costs), flag=6.5, fail=8), ADVICE)
