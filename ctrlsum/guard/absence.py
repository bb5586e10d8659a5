"""Notes that tell the reader when the article lacks what was asked for."""

from collections.abc import Sequence

from ctrlsum.control import Request, mentions
from ctrlsum.control.entity import namesakes, spelling
from ctrlsum.control.passages import CUES, cued, keyword_forms
from ctrlsum.text import content_stems, sentences

NO_TOPIC = "The article seems to say little or nothing on this topic. These sentences are only the closest."
NO_ANSWER = "The article does not seem to answer this question."
DOUBTFUL_ANSWER = "The article may not answer this question. This is only the likeliest passage."
# These were chosen on the tuning half of `benchmarks/grounding.py`.
TOPIC_COSINE = 0.25
TOPIC_WORDS_FOUND = 0.34
NO_EVIDENCE = -2.5
WEAK_EVIDENCE = 0.0
# For the multilingual model. It lies between the cosines of AspectNews's own aspects and of unrelated ones.
TOPIC_COSINE_IN_OTHER_LANGUAGES = 0.18


def absence(request: Request) -> str:
    """The note for absent entities, keywords, contributions or purposes. Empty if nothing is absent."""
    if request.control == "entity":
        return absent_entities(request.article, request.entities)
    if request.control == "keywords":
        forms = keyword_forms(request.article, request.value)
        absent = [keyword for keyword, form in forms.items() if not form]
        if len(absent) == len(forms):
            return "The article has none of the keywords."
        if absent:
            return f"The article lacks some of the keywords: {', '.join(absent)}."
    if request.control in CUES and not cued(sentences(request.article), request.control).any():
        return f"No sentence announces a {request.control}."
    return ""


def absent_entities(article: str, entities: Sequence[str]) -> str:
    """The note for entities that the article does not name, or an empty string."""
    absent = [entity for entity in entities if not spelling(article, entity)]
    if not absent:
        return ""
    similar = []
    for entity in absent:
        surnames = [article[span.start : span.end] for span in mentions(article, entity)]
        similar += namesakes(article, entity)[:3] or surnames[:1]
    note = f"The article does not name {', '.join(absent)}."
    if similar:
        note += f" It does name {', '.join(dict.fromkeys(similar))}."
    return note


def absent_topic(request: Request, cosine: float, language: str = "en") -> str:
    """The note for an absent topic, or an empty string. `cosine` is the topic's with the closest sentence."""
    least = TOPIC_COSINE if language == "en" else TOPIC_COSINE_IN_OTHER_LANGUAGES
    if cosine < least and _share_found(request, language) < TOPIC_WORDS_FOUND:
        return NO_TOPIC
    return ""


def absent_answer(request: Request, margin: float, cosine: float) -> str:
    """The note for an absent or doubtful answer, or an empty string.

    `margin` is the answering model's, and `cosine` is the question's with the closest sentence.
    """
    # A logistic regression's weights, rounded. The model alone often answers a question on another subject.
    evidence = 0.3 * margin + 10 * cosine - 5.5 * (1 - _share_found(request))
    if evidence < NO_EVIDENCE:
        return NO_ANSWER
    # Below a margin of zero, the model itself would rather give no answer.
    if evidence < WEAK_EVIDENCE or margin < 0:
        return DOUBTFUL_ANSWER
    return ""


def _share_found(request: Request, language: str = "en") -> float:
    """The share of the request's content words that the article has."""
    asked = content_stems(request.value, language)
    return len(asked & content_stems(request.article, language)) / len(asked) if asked else 1.0
