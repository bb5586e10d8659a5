"""Downloads of a study's side-by-side choices."""

import json

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotate.models import Study
from annotate.queries.choices import CHOICE_COLUMNS, choice_rows, preference_rows
from annotate.views.base import download, log
from ctrlsum.stats.tables import Table


def choices(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    log(request, "exported", f"{study.name}: choices")
    return choices_file(study)


def preferences(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    log(request, "exported", f"{study.name}: preferences")
    return preferences_file(study)


def choices_file(study: Study) -> HttpResponse:
    cells = tuple(tuple(map(str, row.values())) for row in choice_rows(study))
    return download(Table("", CHOICE_COLUMNS, cells).csv(), f"{study.name} choices", "csv")


def preferences_file(study: Study) -> HttpResponse:
    lines = "".join(json.dumps(row) + "\n" for row in preference_rows(study))
    return download(lines, f"{study.name} preferences", "jsonl")
