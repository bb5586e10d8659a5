"""What the researcher's views share."""

from collections.abc import Iterable
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotate.actions import projects
from annotate.models import Corpus
from annotate.queries.corpora import recent_jobs
from annotate.queries.doors import door_of
from annotate.queries.installation import Need, missing
from annotate.views.access import member

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "md": "text/markdown; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "tex": "text/x-tex; charset=utf-8",
    "toml": "application/toml; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# What release 0.1 called these steps.
RENAMED_STAGES = {"Generate": "Outputs", "Rate": "Design"}


def corpus_page(
    request: HttpRequest,
    corpus: Corpus,
    stage: str,
    template: str,
    *,
    needs: Need | None = None,
    **context: Any,
) -> HttpResponse:
    """Render a page of a corpus, under its running jobs and the steps of the door that has `stage`.

    If the installation lacks what the page `needs`, a banner says so.
    """
    stage = RENAMED_STAGES.get(stage, stage)
    door = door_of(corpus, stage, context.get("study")) if stage else None
    shared = {"corpus": corpus, "stage": stage, "door": door, "jobs": recent_jobs(corpus)}
    if needs:
        shared["not_installed"] = missing(needs)
    return render(request, template, shared | context)


def paginate(request: HttpRequest, rows: Any, size: int = 25) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def download(content: bytes | str, name: str, extension: str) -> HttpResponse:
    response = HttpResponse(content, CONTENT_TYPES[extension])
    response["Content-Disposition"] = content_disposition_header(True, filename(name, extension)) or ""
    return response


def plain_text(text: str) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8")


def plot(content: bytes, name: str, extension: str) -> HttpResponse:
    response = download(content, name, extension)
    # matplotlib styles its SVG inline.
    response["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
    return response


def filename(name: str, extension: str) -> str:
    return f"{slugify(name) or 'sumlab'}.{extension}"


def one_of(value: Any, choices: Iterable[Any]) -> Any:
    if value not in choices:
        raise Http404
    return value


def number(text: str | None, default: int = 0) -> int:
    """A whole number from a query string or a hidden field."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def log(request: HttpRequest, action: str, note: str = "") -> None:
    projects.log(member(request).project_id, member(request).user, action, note)
