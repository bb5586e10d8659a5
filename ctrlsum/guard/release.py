"""From a model's drafts to an output that says only what the article says."""

from collections.abc import Callable, Sequence

import numpy as np

from ctrlsum.control import Request, length_bucket
from ctrlsum.control.entity import occurrences, spelling
from ctrlsum.control.passages import keyword_forms, salience
from ctrlsum.control.request import BUCKET_STARTS
from ctrlsum.faithfulness.claims import SUPPORTED
from ctrlsum.guard.absence import absence
from ctrlsum.guard.support import Support
from ctrlsum.systems.base import Output
from ctrlsum.text import content_stems

# A summary is asked for at most this share of the words of its source.
FILL = 0.75
# With more keywords than this, a summary need not use each one.
FEW_KEYWORDS = 3
# Only a part is quoted of a sentence that is longer than this.
MAX_QUOTED_WORDS = 100
# A draft that the article supports this well is taken without a look at the less likely ones.
WELL_SUPPORTED = 0.97

Draft = Sequence[str]
Merit = Callable[[str], tuple[float, ...]]
# How well the article supports a text, from 0 to 1.
Truth = Callable[[str], float]


def fillable(tokens: int, source: str) -> int:
    """Lower a least length, `tokens`, to what the source can fill. A model made to go on invents things."""
    # In steps of five, since only requests with the same limits share a batch.
    most = int(FILL * len(source.split())) // 5 * 5
    return max(1, min(tokens, most))


def required(request: Request) -> list[str]:
    """The names or keywords that the summary has to use, as the article spells them."""
    forms = []
    if request.control == "entity":
        forms = [spelling(request.article, entity) for entity in request.entities]
    elif request.control == "keywords":
        forms = list(keyword_forms(request.article, request.value).values())
        if len(forms) > FEW_KEYWORDS:
            return []
    return [form for form in forms if form]


def release(
    request: Request,
    drafts: Sequence[Draft],
    merit: Merit = lambda text: (),
    *,
    aim: int = 0,
    note: str = "",
    truth: Truth | None = None,
    language: str = "en",
) -> Output:
    """The best of the drafts once each is mended, with a note of whatever could not be done as asked.

    A draft is a list of sentences or, for a question, of one span. `aim` is the number of words wanted, if
    any. `note` is what the caller's models found lacking. With `truth`, a draft that the article supports
    goes before one of more merit. The article is split into sentences by the rules of `language`.
    """
    if request.control == "question":
        spans = [span for draft in drafts for span in draft if span in request.article]
        return Output(spans[0] if spans else "", note)
    support = Support(request.article, language)
    aim = min(aim, int(FILL * len(request.article.split())))
    texts = _ranked(request, drafts, merit, aim, support, support.holds)
    text = _truest(texts, truth) if truth else texts[0]
    if truth and truth(text) < SUPPORTED:
        # The words of every draft are the article's, but they have been put together wrongly.
        mended = _ranked(
            request,
            drafts,
            merit,
            aim,
            support,
            lambda said: support.holds(said) and truth(said) >= SUPPORTED,
        )
        text = _truest([*mended, text], truth)
    notes = [absence(request), _too_short(request, text), note]
    return Output(text, " ".join(filter(None, notes)))


def _truest(texts: Sequence[str], truth: Truth) -> str:
    return next((text for text in texts if truth(text) >= WELL_SUPPORTED), None) or max(texts, key=truth)


def _ranked(
    request: Request,
    drafts: Sequence[Draft],
    merit: Merit,
    aim: int,
    support: Support,
    holds: Callable[[str], bool],
) -> list[str]:
    """The drafts once each is mended, best first. Each has all the names or keywords that are required."""
    needed = required(request)
    candidates = []
    for draft in drafts:
        said = _mended(draft, support, holds)
        missing = [phrase for phrase in needed if not occurrences(" ".join(said), phrase)]
        for phrase in missing:
            said = _with_phrase(said, phrase, support)
        if not said and support.sentences:
            said = [_quoted(support.sentences[int(salience(support.sentences).argmax())])]
        if aim:
            said = _resized(said, aim, int(request.value), support)
        # A draft that used the names by itself reads better than one that was given them.
        candidates.append((-len(missing), merit(" ".join(said)), said == list(draft), " ".join(said)))
    return [text for *_, text in sorted(candidates, key=lambda candidate: candidate[:3], reverse=True)]


def _mended(draft: Draft, support: Support, holds: Callable[[str], bool]) -> list[str]:
    """Replace each unsupported sentence with the article's sentence that it was drawn from, or drop it."""
    said: list[str] = []
    for sentence in draft:
        if holds(sentence):
            said = _adding(said, sentence)
            continue
        stems = content_stems(sentence)
        for index in support.closest(sentence)[:1]:
            original = support.sentences[index]
            if 2 * len(stems & content_stems(original)) >= len(stems):
                said = _adding(said, _quoted(original))
    return said


def _adding(said: list[str], sentence: str) -> list[str]:
    """Add a sentence at the end, or in place of those that it repeats in full, unless it says nothing new."""
    stems = content_stems(sentence)
    if sentence in said or (stems and any(stems < content_stems(each) for each in said)):
        return said
    repeated = [each for each in said if content_stems(each) and content_stems(each) <= stems]
    if not repeated:
        return [*said, sentence]
    return [sentence if each == repeated[0] else each for each in said if each not in repeated[1:]]


def _with_phrase(said: list[str], phrase: str, support: Support) -> list[str]:
    """Add the article's first sentence that holds the phrase, if the summary lacks the phrase."""
    if occurrences(" ".join(said), phrase):
        return said
    for sentence in support.sentences:
        if occurrences(sentence, phrase):
            return _inserting(said, _quoted(sentence, phrase), support)
    return said


def _inserting(said: list[str], quoted: str, support: Support) -> list[str]:
    """Insert a sentence of the article before the first one that was drawn from later in the article."""
    place = support.closest(quoted)[:1]
    later = (index for index, sentence in enumerate(said) if support.closest(sentence)[:1] > place)
    index = next(later, len(said))
    return [*said[:index], quoted, *said[index:]]


def _quoted(sentence: str, phrase: str = "") -> str:
    """The sentence or, if it is far too long, the part around the phrase, with its cuts marked."""
    parts = sentence.split()
    if len(parts) <= MAX_QUOTED_WORDS:
        return sentence
    place = next((len(sentence[: span.start].split()) for span in occurrences(sentence, phrase)), 0)
    start = max(0, place - MAX_QUOTED_WORDS // 4)
    end = start + MAX_QUOTED_WORDS // 2
    quoted = parts[start:end]
    if start > 0:
        quoted.insert(0, "…")
    if end < len(parts):
        quoted.append("…")
    return " ".join(quoted)


def _resized(said: list[str], aim: int, bucket: int, support: Support) -> list[str]:
    """Bring a summary towards its length bucket, by dropping last sentences or adding salient ones."""

    def distance(parts: list[str]) -> tuple[int, int]:
        text = " ".join(parts)
        return abs(length_bucket(text) - reachable), abs(len(text.split()) - aim)

    reachable = min(bucket, length_bucket("word " * aim))
    while len(said) > 1 and distance(said)[0] and distance(said[:-1]) < distance(said):
        said = said[:-1]
    for index in np.argsort(-salience(support.sentences), kind="stable")[:20]:
        if length_bucket(" ".join(said)) >= reachable:
            break
        sentence = _quoted(support.sentences[index])
        stems = content_stems(sentence)
        is_new = 2 * len(stems & content_stems(" ".join(said))) < len(stems)
        if is_new and distance([*said, sentence]) < distance(said):
            said = _inserting(said, sentence, support)
    return said


def _too_short(request: Request, text: str) -> str:
    """The note for a summary that falls short of its length bucket."""
    if request.control != "length" or length_bucket(text) >= int(request.value):
        return ""
    least = BUCKET_STARTS[int(request.value) - 1]
    available = len(request.article.split())
    if FILL * available < least:
        return f"The article has only {available} words, too few for a summary of {least} words or more."
    return f"The summary is shorter than the {least} words that were asked for."
