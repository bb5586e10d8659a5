"""Template tags for the language of a page, loaded for every template."""

from datetime import datetime

from django import template
from django.http import HttpRequest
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
    return format_html('lang="{}" dir="auto"', active.current().source)


@register.filter(expects_localtime=True)
def moment(time: datetime) -> str:
    # Translators: a day and a time, in the letters of Django's date filter. This gives "3 Oct, 14:05 UTC".
    return date_format(time, gettext("j M, H:i e"))


@register.simple_tag
def script_messages() -> SafeString:
    return catalogues.for_scripts(active.current().code)


@register.simple_tag
def language_links(request: HttpRequest) -> list[tuple[str, str, str]]:
    """Each language's code and name, and this page's address in it. Prolific's parameters are kept."""
    query = request.GET.urlencode()
    start = f"?{query}&" if query else "?"
    return [(code, name, f"{start}language={code}") for code, name in catalogues.offered().items()]
