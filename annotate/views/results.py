"""A study's results: the page, and its plots, tables and other downloads."""

import io
import json
from collections.abc import Iterable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.functional import SimpleLazyObject

from annotate.designs import PILOT
from annotate.designs.kinds import export_columns
from annotate.formats.datasets import WRITERS
from annotate.models import Recruitment, Role, Study
from annotate.queries import ratings
from annotate.queries.coverage import coverage
from annotate.queries.crowd import pay_statement
from annotate.queries.datasets import rating_records
from annotate.queries.methods import facts
from annotate.queries.pilots import pilot_report
from annotate.queries.results import Slice, disputed, paper_table, slices
from annotate.queries.sampling import sampling
from annotate.views.access import member
from annotate.views.base import download, log, number, one_of, plot
from annotate.views.studies import study_page
from ctrlsum.stats.tables import Table


def results(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if study.design.key == PILOT.key:
        context = {"report": pilot_report(study), "coverage": coverage(study), "sampling": sampling(study)}
        return study_page(request, study, "results/pilot.html", **context)
    every = slices(study, pooled="pooled" in request.GET)
    index = min(number(request.GET.get("criterion")), len(study.design.criteria) - 1)
    criterion = study.design.criteria[index]
    parts = [part for part in every if part.criterion == criterion]
    known = facts(study, every)
    return study_page(
        request,
        study,
        criterion.kind.results_template,
        picks=SimpleLazyObject(lambda: ratings.picks(study)),
        index=index,
        parts=parts,
        paper=paper_table(study, every),
        grouped=study.items.exclude(group="").exists(),
        facts=known,
        coverage=known.coverage,
    )


def figure(request: HttpRequest, pk: int, name: str, extension: str) -> HttpResponse:
    from ctrlsum.stats import plots  # It loads matplotlib, which few requests need.

    part = _slice(request, pk)
    format = one_of(extension, ("svg", "pdf"))
    if name == "differences":
        content = plots.difference_plot(part.analysis, format)
    else:
        draw = {"intervals": plots.interval_plot, "scores": plots.distribution_plot}
        content = draw[one_of(name, draw)](part.analysis, format, part.points)
    return plot(content, f"{part.name} {name}", extension)


def table(request: HttpRequest, pk: int, name: str, extension: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if name == "paper":
        found, title = paper_table(study, slices(study, pooled="pooled" in request.GET)), study.name
    else:
        part = _slice(request, pk)
        found, title = part.tables.get(name), part.name
    if not found:
        raise Http404
    formats = {"tex": found.latex, "md": found.markdown, "csv": found.csv}
    return download(formats[one_of(extension, formats)](), f"{title} {name}", extension)


def disagreements(request: HttpRequest, pk: int) -> HttpResponse:
    part = _slice(request, pk)
    return study_page(request, part.study, "results/disagreements.html", part=part, rows=disputed(part))


def raw(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    log(request, "exported", f"{study.name}: ratings")
    rows = ratings.raw_rows(study, everything="all" in request.GET)
    if one_of(extension, ("csv", "jsonl", "parquet", "xlsx")) != "csv":
        WRITERS[extension](file := io.BytesIO(), "ratings", rating_records(study, "all" in request.GET))
        return download(file.getvalue(), f"{study.name} ratings", extension)
    cells = tuple(tuple("" if cell is None else str(cell) for cell in row.values()) for row in rows)
    return download(
        Table("", (*ratings.COLUMNS, *ratings.DERIVED, *export_columns()), cells).csv(),
        f"{study.name} ratings",
        "csv",
    )


def test_set(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk, design_json__key="purpose")
    return download(_json_lines(ratings.purpose_test_set(study)), f"{study.name} test set", "jsonl")


def datasheet(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    context: dict[str, Any] = {"study": study, "facts": facts(study, slices(study))}
    if recruitment := Recruitment.objects.filter(pool=study.pool_id).first():
        context |= {"recruitment": recruitment, "pay": "________ (it is in an owner's copy of this sheet)"}
        if member(request).role == Role.OWNER:
            context["pay"] = pay_statement(recruitment)
    text = render_to_string("results/datasheet.md", context)
    return download(text, f"{study.name} datasheet", "md")


def _slice(request: HttpRequest, pk: int) -> Slice:
    study = get_object_or_404(Study, pk=pk)
    index = one_of(number(request.GET.get("criterion")), range(len(study.design.criteria)))
    for part in slices(study, study.design.criteria[index], pooled="pooled" in request.GET):
        if (part.panel, part.group) == (request.GET.get("panel", ""), request.GET.get("group", "")):
            return part
    raise Http404


def _json_lines(rows: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
