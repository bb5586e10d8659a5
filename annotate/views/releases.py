"""Exports of the live data, and releases."""

import json
import tempfile
import zipfile

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from annotate.actions.grids import start_grid
from annotate.actions.releases import start_release, withdraw
from annotate.errors import Refused
from annotate.formats.datasets import TABLES
from annotate.forms.releases import GridForm, ReleaseForm
from annotate.models import Corpus, Release
from annotate.queries import datasets
from annotate.views.base import corpus_page, download, filename, one_of
from modelsvc import artifacts

FORMATS = {"csv": "newts", "json": "newts", "jsonl": "jsonl", "parquet": "parquet", "xlsx": "xlsx"}


def export(request: HttpRequest, pk: int, extension: str) -> HttpResponseBase:
    """As "json", the manifest of the NEWTS file."""
    corpus = get_object_or_404(Corpus, pk=pk)
    table, format = one_of(request.GET.get("table", "summaries"), TABLES), FORMATS[one_of(extension, FORMATS)]
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    source = datasets.source_of(corpus, everything="all" in request.GET)
    manifest = datasets.export(corpus, source, table, format, file)
    if extension != "json" and manifest["rows"]:
        name = corpus.name if format == "newts" else f"{corpus.name} {table}"
        return FileResponse(file, as_attachment=True, filename=filename(name, extension))
    file.close()
    if not manifest["rows"]:
        raise Refused(datasets.why_empty(corpus, table))
    return download(json.dumps(manifest, indent=2), f"{corpus.name} manifest", "json")


def releases(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = ReleaseForm.of(request)
    if form.is_valid():
        with form.refusals():
            return redirect(start_release(corpus, **form.cleaned_data))
    rows = corpus.releases.select_related("artifact", "job").order_by("-version")
    return corpus_page(
        request, corpus, "Release", "releases/list.html", form=form, releases=rows, tables=TABLES
    )


def release(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Release, pk=pk)
    if "withdraw" in request.POST:
        withdraw(found)
        return redirect(found)
    form = GridForm.of(request)
    if form.is_valid():
        with form.refusals():
            return redirect(start_grid(found, form.grid()))
    return corpus_page(request, found.corpus, "Release", "releases/release.html", release=found, form=form)


def release_file(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    return send_release(get_object_or_404(Release, pk=pk), name)


def send_release(release: Release, name: str) -> FileResponse:
    """One of its files or, as "all.zip", the whole folder."""
    if not release.artifact:
        raise Http404
    folder, names = artifacts.folder(release.artifact), [*release.artifact.manifest["files"], "manifest.json"]
    if name != "all.zip":
        return FileResponse((folder / one_of(name, names)).open("rb"), as_attachment=True)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(file, "w") as archive:
        for each in names:
            archive.write(folder / each, each)
    file.seek(0)
    return FileResponse(
        file, as_attachment=True, filename=filename(f"{release.corpus.name} v{release.version}", "zip")
    )
