"""Template tags for the language of a page, loaded for every template."""

from datetime import datetime
from functools import lru_cache

from django import template
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from annotate.languages import active, catalogues

register = template.Library()


@register.simple_tag
def page_language() -> active.PageLanguage:
    return active.current()


@register.simple_tag
def source_language() -> SafeString:
    """The attributes of an element that holds an article, a request or a summary.

    Each text still finds its own direction, because a corpus may quote another language.
    """
    return _attributes(active.current().source)


@lru_cache(100)
def _attributes(code: str) -> SafeString:
    return format_html('lang="{}" dir="auto"', code)


@register.filter(expects_localtime=True)
def moment(time: datetime) -> str:
    # Translators: a day and a time, in the letters of Django's date filter. This gives "3 Oct, 14:05 UTC".
    return date_format(time, gettext("j M, H:i e"))


@register.simple_tag
def script_messages() -> SafeString:
    return catalogues.for_scripts(active.current().code)


@register.simple_tag
def language_switch(request: HttpRequest) -> SafeString:
    """Links to this page in each language. They keep its parameters, such as Prolific's."""
    return _switch(tuple(catalogues.offered().items()), active.current(), request.GET.urlencode())


@lru_cache(100)
def _switch(languages: tuple[tuple[str, str], ...], shown_in: active.PageLanguage, query: str) -> SafeString:
    """This is cached because nearly every page has the same one."""
    return render_to_string(
        "work/languages.html", {"languages": languages, "shown_in": shown_in, "query": query}
    )
