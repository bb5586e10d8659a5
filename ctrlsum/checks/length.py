"""The task's first rule: three sentences or more."""

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern

MIN_SENTENCES = 3

ABOUT = "Looks for summaries under three sentences; the score is the number of sentences missing."
FINE = "The summary is long enough."
ADVICE = f"Please write at least {MIN_SENTENCES} sentences, each ending in a full stop."


def measure(case: Case) -> Concern:
    count = len(case.sentences)
    return Concern(max(0, MIN_SENTENCES - count), f"{ADVICE} We counted {count}.")
