"""The check for a text that is handed in again, for another article or by another writer."""

import hashlib

import numpy as np

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, gettext_noop
from ctrlsum.checks.framing import framing
from ctrlsum.checks.spans import blanked
from ctrlsum.text import ngrams, words

ABOUT = (
    "Looks for a text already submitted for another article or by another writer; "
    "the score is the share of word pairs that the two have in common."
)
FINE = gettext_noop("This text has not been submitted before.")
ADVICE = gettext_noop(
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
    # Each triple gets two 8-byte hashes for each key, and a key is made of the least of each.
    hashes = b"".join(hashlib.shake_128(shingle.encode()).digest(_KEYS * 16) for shingle in shingles)
    least = np.frombuffer(hashes, dtype="<i8").reshape(-1, _KEYS, 2).min(axis=0).tolist()
    # The two are mixed into one number that fits a signed 64-bit column.
    return [(first ^ (second << 1)) % 2**63 - 2**62 for first, second in least]


def likeness(first: str, second: str) -> float:
    """The share of word pairs in common (Dice), which reordering the sentences hardly lowers."""
    # The empty word at the start gives a text of one word a pair.
    ours = set(ngrams(["", *words(first)], 2))
    theirs = set(ngrams(["", *words(second)], 2))
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def measure(case: CheckedSummary) -> Concern:
    earlier = [blanked(text, framing(text)) for text in case.attempt.earlier[case.which]]
    score = max((likeness(case.own_text, text) for text in earlier), default=0)
    return Concern(score, ADVICE, (Passage("summary", 0, len(case.summary)),))


CHECK = CheckKind(
    name="reuse",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=0.75,
    fail_at=0.9,
    highest_threshold=1,
    version=2,
)
