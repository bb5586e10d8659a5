"""Small aids for writing messages that are translated."""

from collections.abc import Sequence

from django.utils.formats import number_format
from django.utils.translation import gettext, pgettext

# The context of the messages that a page hands to its scripts.
SCRIPT = "script"
# The context of a text that we offer and a researcher stores, such as a preset's question.
BUILT_IN = "built-in"


def gettext_noop(message: str) -> str:
    """Mark a constant, to be translated where it is shown. Django's own needs settings at import."""
    return message


def built_in(text: str) -> str:
    """One of our own texts in the page's language. The caller has made sure that nobody has edited it."""
    return pgettext(BUILT_IN, text) if text else ""


def all_of(parts: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(parts) < 2:
        return "".join(parts)
    return gettext("%(others)s and %(last)s") % {"others": ", ".join(parts[:-1]), "last": parts[-1]}


def any_of(parts: Sequence[str]) -> str:
    """As in "a or b or c"."""
    conjunction = gettext("or")
    return f" {conjunction} ".join(parts)


def in_quotes(text: str) -> str:
    return gettext("“%(text)s”") % {"text": text}


def grouped(number: int) -> str:
    """A number with the page's separator between its thousands."""
    return number_format(number, force_grouping=True)
