"""Template filters and tags, loaded for every template."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django import template
from django.conf import settings
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotate.designs import Question
from annotate.formats.guidelines import guidelines_html
from annotate.languages import active as page_language
from annotate.models import Check, Enrolment, Event, Member, Recruitment, Role, Summary
from annotate.queries.access import role_needed
from annotate.queries.live_hints import translated_reason
from ctrlsum.control import mentions
from ctrlsum.stats.tables import Table
from ctrlsum.text import Span, content_stems, fold, sentence_spans, stem, word_spans

register = template.Library()
register.filter("as_guidelines", lambda markdown: guidelines_html(markdown))

PARAGRAPH = 350
USUAL_ARTICLE = 20_000
BREAK = "\u2029"


def segments(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[str, bool]]:
    """The text cut into pieces, each with whether it lies in a span. Spans may overlap."""
    pieces: list[tuple[str, bool]] = []
    place = 0
    for start, end in sorted(spans):
        start = max(start, place)
        if start < end:
            pieces += [(text[place:start], False), (text[start:end], True)]
            place = end
    return [piece for piece in [*pieces, (text[place:], False)] if piece[0]]


def _with_paragraphs(text: str) -> str:
    """Split a long text that has no paragraphs. Breaks replace spaces, so that no offset moves."""
    if "\n" in text or len(text) < 3 * PARAGRAPH:
        return text
    paragraphs, start = [], 0
    for span in sentence_spans(text, page_language.current().source):
        if span.end - start >= PARAGRAPH and text[span.end : span.end + 1] == " ":
            paragraphs.append(text[start : span.end])
            start = span.end + 1
    return BREAK.join([*paragraphs, text[start:]])


def _marked(text: str, spans: Iterable[tuple[int, int]]) -> SafeString:
    pieces = [
        (piece.replace(BREAK, "\n\n"), inside) for piece, inside in segments(_with_paragraphs(text), spans)
    ]
    return mark_safe(
        "".join(
            format_html("<mark>{}</mark>", piece) if inside else escape(piece) for piece, inside in pieces
        )
    )


@register.simple_tag
def evidence(text: str, checks: Iterable[Check], where: str) -> SafeString:
    """The "summary" or the "article", with the passages that these checks point to marked."""
    return _marked(
        text,
        [
            (passage["start"], passage["end"])
            for check in checks
            for passage in check.passages
            if passage["where"] == where
        ],
    )


@register.simple_tag
def doubted(text: str, doubts: Iterable[Mapping[str, Any]], control: str, value: str) -> SafeString:
    """As `controlled`, and with the sentences that the article may not support underlined."""
    parts = []
    for piece, is_doubted in segments(text, [(doubt["start"], doubt["end"]) for doubt in doubts]):
        shown = controlled(piece, control, value)
        parts.append(format_html('<u class="doubted">{}</u>', shown) if is_doubted else shown)
    return mark_safe("".join(parts))


@register.simple_tag
def controlled(text: str, control: str, value: str) -> SafeString:
    """A source, with the entity or the words of the topic or question marked."""
    draw = _controlled_once if len(text) <= USUAL_ARTICLE else _controlled
    return draw(text, control, value, page_language.current().source)


def _controlled(text: str, control: str, value: str, language: str) -> SafeString:
    if control == "entity":
        spans = [span for name in re.split("[;|]", value) for span in mentions(text, name)]
    else:
        spans = []
        wanted = content_stems(value, language)
        if wanted and control != "length":
            spans = [span for span in word_spans(text) if _stem_at(text, span, language) in wanted]
    return _marked(text, [(span.start, span.end) for span in spans])


# An item's raters get it at about the same time.
_controlled_once = lru_cache(200)(_controlled)


def _stem_at(text: str, span: Span, language: str) -> str:
    word = text[span.start : span.end]
    if language in ("en", ""):
        return stem(fold(word))
    return stem(word.casefold(), language)


@register.simple_tag
def scale(question: Question, given: str) -> SafeString:
    """A question's input, as its kind draws it."""
    return question.kind.field(question, given)


@register.simple_block_tag(takes_context=True)
def form_card(context: Any, content: str, **values: Any) -> SafeString:
    """Render parts/form.html, with the tag's content as the sentence that introduces the form."""
    card = context.template.engine.get_template("parts/form.html")
    with context.push(about=mark_safe(paragraph(content)), **values):
        return card.render(context)


@register.simple_tag(takes_context=True)
def public(context: Any, path: str) -> str:
    """A path as a link to hand out."""
    return (settings.PUBLIC_URL or context["request"].build_absolute_uri("/")[:-1]) + path


@register.simple_tag(takes_context=True)
def person(context: Any, enrolment: Enrolment) -> str:
    """A participant's name for an owner, who typed it, and their pseudonym for every other role."""
    if enrolment.label and getattr(context["request"], "is_owner", False):
        return enrolment.label
    return enrolment.participant.pseudonym


@register.simple_tag(takes_context=True)
def event_note(context: Any, event: Event) -> str:
    """The note that follows a line of the log, if this role may read it."""
    if not event.note or (event.private and not getattr(context["request"], "is_owner", False)):
        return ""
    return f": “{event.note}”"


@register.simple_tag(takes_context=True)
def role_note(context: Any, needed: Role) -> str:
    return role_needed(context["request"].member, needed)


@register.filter
def is_at_least(member: Member, role: str) -> bool:
    return member.role >= Role[role.upper()]


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return "undefined" if share is None else f"{share:.{digits}%}"


@register.filter
def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


@register.filter
def money(cents: float, recruitment: Recruitment | None = None) -> str:
    if recruitment and page_language.current().is_translated:
        from babel.numbers import format_currency

        return format_currency(cents / 100, recruitment.currency, locale=page_language.current().code)
    sign = {"USD": "$", "GBP": "£", "EUR": "€"}[recruitment.currency] if recruitment else ""
    return f"{sign}{cents / 100:,.2f}"


@register.filter
def for_prolific(path: str) -> str:
    """Add to a link the placeholders that Prolific fills in."""
    return (
        path
        + "?"
        + "&".join(f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))
    )


@register.filter
def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes > 90:
        return f"about {minutes / 60:.1f} hours"
    return f"about {minutes} minutes" if minutes > 1 else "a minute or less"


@register.filter
def active(jobs: Iterable[Any]) -> int:
    return sum(job.active for job in jobs)


@register.filter
def aligned(row: Iterable[str], numeric: Iterable[bool]) -> list[tuple[str, bool]]:
    return list(zip(row, numeric, strict=True))


@register.filter
def with_names(table: Table, names: Mapping[str, str]) -> Table:
    """A table of raters, with each pseudonym after the name that it stands for, where that is known."""
    rows = [(f"{names[row[0]]} ({row[0]})", *row[1:]) if row[0] in names else row for row in table.rows]
    return replace(table, rows=tuple(rows))


@register.filter(is_safe=True)
def paragraph(text: str) -> str:
    return " ".join(text.split())


@register.filter
def markdown(text: str) -> str:
    """Escape a text, so that Markdown shows it literally."""
    return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", paragraph(text))


@register.filter
def for_writer(check: Check) -> str:
    """A check's reason in the page's language."""
    return translated_reason(check.finding)


@register.filter
def quoted(check: Check, summary: str) -> list[str]:
    """The first few passages of the summary that a check points to."""
    return [
        summary[passage["start"] : passage["end"]]
        for passage in check.passages
        if passage["where"] == "summary"
    ][:5]


@register.filter
def with_evidence(check: Check, summary: Summary) -> list[tuple[str, str]]:
    """Each passage of the summary that a check points to, with the passages of the article that follow it."""
    found: list[tuple[str, list[str]]] = []
    for passage in check.passages:
        place = slice(passage["start"], passage["end"])
        if passage["where"] == "summary":
            found.append((summary.text[place], []))
        elif found:
            found[-1][1].append(summary.submission.task.article.text[place])
    return [(sentence, " […] ".join(parts)) for sentence, parts in found]


@register.filter
def archived(owners: Any, wanted: bool) -> list[Any]:
    """The campaigns or studies that are archived, or else those that are not."""
    return [owner for owner in owners if owner.pool.archived == wanted]
