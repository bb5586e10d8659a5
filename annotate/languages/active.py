"""The language of the page that is being made. Outside a participant's request it is always English."""

from contextvars import ContextVar
from dataclasses import dataclass, replace

from django.http import HttpRequest
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header

from annotate.languages.catalogues import ENGLISH, offered
from ctrlsum.text import is_right_to_left

COOKIE = "sumlab_language"


@dataclass(frozen=True)
class PageLanguage:
    # The language of our own words.
    code: str = ENGLISH
    # The language of the articles and summaries. Empty if it is not known, or if there are several.
    source: str = ""
    direction: str = "ltr"
    is_for_participant: bool = False

    @property
    def is_translated(self) -> bool:
        return self.code != ENGLISH


_FOR_RESEARCHERS = PageLanguage()
_current = ContextVar("page_language", default=_FOR_RESEARCHERS)


def current() -> PageLanguage:
    return _current.get()


def activate(request: HttpRequest, corpus_language: str = "") -> None:
    """Use the participant's choice, or else the corpus's language, the browser's, or English.

    The middleware `participants_language` ends this when the request ends.
    """
    # An English corpus says nothing of its readers, since English is also what every page starts in.
    of_corpus = "" if corpus_language == ENGLISH else corpus_language
    wishes = [request.COOKIES.get(COOKIE, ""), of_corpus, *_browser_languages(request), ENGLISH]
    code = next(wish for wish in wishes if wish in offered())
    if code != current().code:
        translation.activate(code)
    source = corpus_language if len(corpus_language) == 2 else ""
    direction = "rtl" if is_right_to_left(code) or is_right_to_left(source) else "ltr"
    _current.set(PageLanguage(code, source, direction, is_for_participant=True))


def show_texts_in(code: str) -> None:
    """For a page whose texts are not the corpus's. It keeps the layout of the pages that follow it."""
    _current.set(replace(current(), source=code))


def deactivate() -> None:
    translation.deactivate()
    _current.set(_FOR_RESEARCHERS)


def _browser_languages(request: HttpRequest) -> list[str]:
    accepted = parse_accept_lang_header(request.META.get("HTTP_ACCEPT_LANGUAGE", ""))
    return [tag.partition("-")[0] for tag, weight in accepted if weight]
