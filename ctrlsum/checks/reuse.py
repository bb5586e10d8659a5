"""One text handed in again, for another article or by another writer."""

import hashlib

import numpy as np

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern, Passage
from ctrlsum.text import ngrams, words

ABOUT = (
    "Looks for a text already submitted for another article or by another writer; "
    "the score is the share of word pairs that the two have in common."
)
FINE = "This text has not been submitted before."
ADVICE = (
    "This is very close to a text that was already submitted. Please write a new summary of this article."
)

_KEYS = 12


def fingerprints(text: str) -> list[int]:
    """Keys that near-identical texts are likely to share: MinHash over word triples, in bands of two.

    They are stored, so they must stay the same in every release. A text with no words has none.
    """
    found = words(text)
    if not found:
        return []
    shingles = {" ".join(shingle) for shingle in ngrams(found, min(3, len(found)))}
    hashes = b"".join(hashlib.shake_128(shingle.encode()).digest(_KEYS * 16) for shingle in shingles)
    least = np.frombuffer(hashes, dtype="<i8").reshape(-1, _KEYS, 2).min(axis=0).tolist()
    return [(first ^ second << 1) % 2**63 - 2**62 for first, second in least]


def likeness(first: str, second: str) -> float:
    """The share of word pairs in common (Dice), which reordering the sentences hardly lowers."""
    ours, theirs = (set(ngrams(["", *words(text)], 2)) for text in (first, second))
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def measure(case: Case) -> Concern:
    score = max((likeness(case.summary, text) for text in case.attempt.earlier[case.which]), default=0)
    return Concern(score, ADVICE, (Passage("summary", 0, len(case.summary)),))
