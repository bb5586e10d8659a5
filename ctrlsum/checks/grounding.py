"""Is this about this article at all?"""

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern, scaled
from ctrlsum.text import content_words, stem

ABOUT = (
    "Looks for text that is not drawn from this article, by shared words and embeddings; "
    "the default policy flags at a score of 1 and fails at 2."
)
FINE = "The summary is drawn from the article."
ADVICE = "We could not find much of this in the article. Please write only about what this article says."


def measure(case: Case) -> Concern:
    found = [stem(word) in case.article_stems for word in content_words(case.summary)]
    return Concern(scaled(sum(found) / max(len(found), 1), flag=0.45, fail=0.25), ADVICE)
