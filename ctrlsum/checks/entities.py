"""Names and numbers that the article lacks."""

from ctrlsum.checks.case import Case
from ctrlsum.checks.finding import Concern, Passage
from ctrlsum.text import content_words, stem

ABOUT = "Looks for names and numbers that the article lacks; the score counts them."
FINE = "The names and numbers are the article's."
ADVICE = "Please check your names and numbers against the article."


def measure(case: Case) -> Concern:
    missing = [
        span
        for span in case.reading.names
        if not any(
            stem(word) in case.article_stems for word in content_words(case.summary[span.start : span.end])
        )
    ]
    return Concern(len(missing), ADVICE, tuple(Passage("summary", s.start, s.end) for s in missing))
