"""The instructions that writers get if the researcher types none, and the length in words."""

from django.utils import translation
from django.utils.translation import gettext, ngettext

from annotate.designs.campaign_plan import INSTRUCTIONS
from annotate.designs.own_requests import OwnRequests
from ctrlsum.checks import Length


def usual_instructions(
    own: OwnRequests | None, summaries_per_article: int | None, length: Length, language: str
) -> str:
    """They are in the corpus's language if sumlab has it, and else in English."""
    is_newts = not own and summaries_per_article != 1 and length == Length()
    with translation.override(language or "en"):
        text = _worded(own, length)
    with translation.override("en"):
        is_english = text == _worded(own, length)
    return INSTRUCTIONS if is_newts and is_english else text


def _worded(own: OwnRequests | None, length: Length) -> str:
    control = own.control if own else "topic"
    asked = {
        "topic": gettext("Read the article, then write a summary for each topic. Keep to that topic."),
        "question": gettext("Read the article, then write a summary that answers each query."),
        "entity": gettext("Read the article, then summarize what it says about each name that is given."),
        "none": gettext("Read the article, then write a summary of its main points."),
    }[control]
    if own and control != "none":
        asked += " " + gettext("If the article does not cover it, say so instead.")
    how_long = length_rule(length) + " " + gettext("Use only what the article says.")
    own_words = gettext("Write in your own words. Do not copy sentences, and do not use an AI tool.")
    return "\n\n".join([asked, how_long, own_words])


def length_rule(length: Length) -> str:
    return gettext("Length of a summary: %(length)s.") % {"length": length_in_words(length)}


def amount(count: int, unit: str) -> str:
    """Such as "3 sentences", in the active language."""
    if unit == "sentences":
        return ngettext("%(count)s sentence", "%(count)s sentences", count) % {"count": count}
    return ngettext("%(count)s word", "%(count)s words", count) % {"count": count}


def length_in_words(length: Length) -> str:
    """Such as "40 to 60 words", in the active language."""
    if length.most is None:
        return gettext("at least %(amount)s") % {"amount": amount(length.least, length.unit)}
    most = amount(length.most, length.unit)
    if length.most == length.least:
        return most
    return gettext("%(least)s to %(amount)s") % {"least": length.least, "amount": most}
