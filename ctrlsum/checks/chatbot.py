"""The check for a chatbot's text. It is for reviewers alone, since telling the writer would coach them."""

from collections.abc import Sequence

from ctrlsum.checks.base import CheckKind
from ctrlsum.checks.case import CheckedSummary
from ctrlsum.checks.finding import Concern, Passage, worst
from ctrlsum.checks.framing import framing
from ctrlsum.text import Span, ngrams, word_spans, words

ABOUT = (
    "Looks for a chatbot's own words, such as “Certainly!”, which score 1, and for wording that is not the "
    "article's but is the same as a chat model's for this task. It can only flag, and writers never see it."
)
FINE = "Nothing points to a chatbot."
ADVICE = "This may be a chatbot's text."
FRAMED = "It has words or marks that a chatbot puts around its answer."
ALIKE = "Much of its own wording is the same as a chat model's for this task."

# These are added to a summary's own word pairs, so that a few common ones do not condemn a short summary.
_SPARE_PAIRS = 10


def likeness_to_model(summary: str, given: str, chat_text: str) -> Concern:
    """The share of the summary's own word pairs that the model wrote too.

    Pairs from `given`, which is the article and the request, are left out, since everyone draws on those.
    """
    pairs = list(ngrams(words(summary), 2))
    own = set(pairs) - set(ngrams(words(given), 2))
    shared = own & set(ngrams(words(chat_text), 2))
    places = word_spans(summary)
    marked: list[Span] = []
    for number, pair in enumerate(pairs):
        if pair not in shared:
            continue
        start, end = places[number].start, places[number + 1].end
        if marked and start < marked[-1].end:
            start = marked.pop().start
        marked.append(Span(start, end))
    return Concern(len(shared) / (len(own) + _SPARE_PAIRS), ALIKE, _passages(marked))


def concern_about(summary: str, given: str, chat_texts: Sequence[str]) -> Concern:
    """It needs no model, so it can be run again when a chat model's text arrives later."""
    if framed := framing(summary):
        return Concern(1, FRAMED, _passages(framed))
    return worst(Concern(0), *(likeness_to_model(summary, given, text) for text in chat_texts))


def _passages(spans: Sequence[Span]) -> tuple[Passage, ...]:
    return tuple(Passage("summary", span.start, span.end) for span in spans)


def measure(case: CheckedSummary) -> Concern:
    request = case.topic.phrases if case.topic else ""
    return concern_about(case.summary, f"{case.attempt.article}\n{request}", case.chat_texts)


CHECK = CheckKind(
    name="chatbot",
    about=ABOUT,
    fine=FINE,
    advice=ADVICE,
    measure=measure,
    flag_at=0.18,
    highest_threshold=1,
    can_reject=False,
    for_reviewers=True,
)
