"""Template tags for the results of kinds of question that have marks or reasons."""

from typing import Any

from django import template
from django.core.paginator import Paginator
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotate.queries import marked_texts
from annotate.queries.marked_texts import MarkedSummary
from annotate.queries.results import Slice
from ctrlsum.stats.tables import Table

register = template.Library()

REASONS_A_PAGE = 50
EXAMPLES = 2


@register.filter
def report_table(part: Slice, name: str) -> Table | None:
    return part.report_table(name)


@register.filter
def shaded(summary: MarkedSummary) -> SafeString:
    """A summary's text, shaded by how many raters marked each passage."""
    mark = '<mark class="depth-{}" title="Marked by {} of {}">{}</mark>'
    pieces = [
        format_html(mark, piece.depth, piece.raters, len(summary.readings), piece.text)
        if piece.raters
        else piece.text
        for piece in summary.pieces
    ]
    return format_html_join("", "{}", ((piece,) for piece in pieces))


@register.filter
def rater_name(pseudonym: str, names: dict[str, str]) -> str:
    return f"{names[pseudonym]} ({pseudonym})" if pseudonym in names else pseudonym


@register.simple_tag(takes_context=True)
def first_marked(context: Any) -> dict[str, Any]:
    """The first item that has answers to the page's criterion, and a few of its summaries."""
    study, presentation = context["study"], context["presentation"]
    criterion = study.design.criteria[context["index"]]
    numbers = marked_texts.marked_items(study, criterion, presentation)
    if not numbers:
        return {}
    summaries = marked_texts.marked_summaries(study.items.get(number=numbers[0]), criterion, presentation)
    summaries.sort(key=lambda summary: not any(reading.marks for reading in summary.readings))
    return {"item": numbers[0], "summaries": summaries[:EXAMPLES]}


@register.simple_tag(takes_context=True)
def page_of_reasons(context: Any) -> dict[str, Any]:
    """The reasons given to the page's criterion."""
    study, presentation = context["study"], context["presentation"]
    given = marked_texts.reasons(study, study.design.criteria[context["index"]], presentation)
    page = Paginator(given, REASONS_A_PAGE).get_page(context["request"].GET.get("page"))
    return {"page": page, "reasons": marked_texts.with_scores(study, list(page), presentation)}
