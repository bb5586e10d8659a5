"""Faults to inject into good summaries, for `filters.py`.

Each takes an attempt whose first summary is good, other such attempts to borrow from, and a random source.
It gives the spoilt attempt, or None where the fault does not apply.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from ctrlsum.checks import Attempt
from ctrlsum.text import sentences

Fault = Callable[[Attempt, Sequence[Attempt], Random], Attempt | None]

# Names are found by their capitals, not by the recognizer under test.
FULL_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,} [A-Z][a-z]{2,}\b(?! [A-Z])")
ONE_NAME = re.compile(r"(?<=[a-z,] )(?![A-Z][a-z]+day)[A-Z][a-z]{3,}\b(?! [A-Z])")
FILLERS = ("reportedly", "people", "another", "large", "recent", "local", "several", "then")


def rewritten(attempt: Attempt, summary: str) -> Attempt:
    return replace(attempt, summaries=(summary, attempt.summaries[1]))


def other_article(attempt: Attempt, others: Sequence[Attempt], random: Random) -> Attempt | None:
    donors = [
        other
        for other in others
        if other.topics[0].id == attempt.topics[0].id and other.article != attempt.article
    ]
    return rewritten(attempt, random.choice(donors).summaries[0]) if donors else None


def shuffled(attempt: Attempt, others: Sequence[Attempt], random: Random) -> Attempt:
    """Shuffle the words within each sentence, which is harder to detect than shuffling the whole."""
    parts = [sentence.rstrip(".").split() for sentence in sentences(attempt.summaries[0])]
    return rewritten(attempt, " ".join(" ".join(random.sample(part, len(part))) + "." for part in parts))


def copied(changes: int) -> Fault:
    def fault(attempt: Attempt, others: Sequence[Attempt], random: Random) -> Attempt:
        taken = random.choice([text.split() for text in sentences(attempt.article) if len(text.split()) >= 8])
        for place in random.sample(range(len(taken) - 1), changes):
            taken[place] = random.choice(FILLERS)
        own = sentences(attempt.summaries[0])
        own.insert(random.randrange(len(own)), " ".join(taken))
        return rewritten(attempt, " ".join(own))

    return fault


def swapped_name(pattern: re.Pattern[str]) -> Fault:
    def fault(attempt: Attempt, others: Sequence[Attempt], random: Random) -> Attempt | None:
        own = [name for name in pattern.findall(attempt.summaries[0]) if name in attempt.article]
        foreign = [
            name
            for other in others
            for name in pattern.findall(other.summaries[0])
            if name not in attempt.article
        ]
        if not own or not foreign:
            return None
        return rewritten(attempt, attempt.summaries[0].replace(random.choice(own), random.choice(foreign), 1))

    return fault


def swapped_topics(attempt: Attempt, others: Sequence[Attempt], random: Random) -> Attempt:
    return replace(attempt, summaries=attempt.summaries[::-1])


def unrelated_topic(attempt: Attempt, others: Sequence[Attempt], random: Random) -> Attempt | None:
    topics = [other.topics[0] for other in others if other.topics[0] not in attempt.topics]
    return replace(attempt, topics=(random.choice(topics), attempt.topics[1])) if topics else None


# Each fault with the checks that may take credit for stopping it.
FAULTS: dict[str, tuple[Fault, set[str]]] = {
    "another article's summary, same topic": (other_article, {"grounding", "entities"}),
    "shuffled words": (shuffled, {"language"}),
    "a copied sentence": (copied(0), {"copy"}),
    "a copied sentence, one word changed": (copied(1), {"copy"}),
    "a copied sentence, two words changed": (copied(2), {"copy"}),
    "a swapped two-word name": (swapped_name(FULL_NAME), {"entities"}),
    "a swapped one-word name": (swapped_name(ONE_NAME), {"entities"}),
}
