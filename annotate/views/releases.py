"""Exports of the live data, and releases."""

import json
import tempfile
import zipfile

from django.contrib.auth.models import User
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import projects
from annotate.actions.grids import start_grid
from annotate.actions.releases import start_release, withdraw
from annotate.errors import Refused
from annotate.formats.datasets import TABLES
from annotate.formats.huggingface import LICENCES
from annotate.forms.releases import GridForm, ReleaseForm
from annotate.models import Corpus, Release
from annotate.queries import datasets, installation
from annotate.queries.erasures import holding_erased_work
from annotate.views.access import member, require_hub_names, require_hub_systems, researcher
from annotate.views.base import corpus_page, download, filename, log, one_of
from modelsvc import artifacts

FORMATS = {"csv": "newts", "json": "newts", "jsonl": "jsonl", "parquet": "parquet", "xlsx": "xlsx"}


def export(request: HttpRequest, pk: int, extension: str) -> HttpResponseBase:
    """Download a table of the live data. The extension "json" gives the manifest of the CSV file."""
    corpus = get_object_or_404(Corpus, pk=pk)
    table, format = one_of(request.GET.get("table", "summaries"), TABLES), FORMATS[one_of(extension, FORMATS)]
    if format == "newts" and not datasets.fits_newts(corpus):
        format = "csv"
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    source = datasets.source_of(corpus, everything="all" in request.GET)
    manifest = datasets.export(corpus, source, table, format, file)
    if extension != "json" and manifest["rows"]:
        log(request, "exported", f"{corpus.name}: {table}")
        name = corpus.name if format == "newts" else f"{corpus.name} {table}"
        return FileResponse(file, as_attachment=True, filename=filename(name, extension))
    file.close()
    if not manifest["rows"]:
        raise Refused(datasets.why_empty(corpus, table))
    return download(json.dumps(manifest, indent=2), f"{corpus.name} manifest", "json")


def releases(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    last_terms = corpus.releases.order_by("version").values("licence", "with_text", "creator", "url").last()
    form = ReleaseForm.of(request, initial=last_terms)
    if form.is_valid():
        with form.refusals():
            return redirect(start_release(corpus, **form.cleaned_data, user=researcher(request)))
    rows = corpus.releases.select_related("artifact", "job").order_by("-version")
    return corpus_page(
        request,
        corpus,
        "Release",
        "releases/list.html",
        needs=installation.RELEASES,
        form=form,
        releases=rows,
        with_erased_work=holding_erased_work(corpus),
        tables=TABLES,
        fits_newts=datasets.fits_newts(corpus),
    )


def release(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Release, pk=pk)
    if "withdraw" in request.POST:
        withdraw(found, researcher(request))
        return redirect(found)
    form = GridForm.of(request, project_id=found.corpus.project_id)
    if form.is_valid():
        with form.refusals():
            grid = form.grid()
            require_hub_systems(member(request), grid.systems)
            require_hub_names(researcher(request), [recipe.backbone for recipe in grid.cells()])
            return redirect(start_grid(found, grid))
    licence = LICENCES[found.licence][0] if found.licence in LICENCES else ""
    return corpus_page(
        request,
        found.corpus,
        "Release",
        "releases/release.html",
        needs=installation.TRAINING,
        release=found,
        form=form,
        licence=licence,
        has_erased_work=found.pk in holding_erased_work(found.corpus),
    )


def release_file(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    return send_release(get_object_or_404(Release, pk=pk), name, researcher(request))


def send_release(release: Release, name: str, user: User) -> FileResponse:
    """Send one of a release's files or, for the name "all.zip", all of them."""
    if not release.artifact:
        raise Http404
    folder, names = artifacts.folder(release.artifact), [*release.artifact.manifest["files"], "manifest.json"]
    note = f"{release.corpus.name} version {release.version}: {one_of(name, [*names, 'all.zip'])}"
    projects.log(release.corpus.project_id, user, "downloaded a release", note)
    if name != "all.zip":
        return FileResponse((folder / name).open("rb"), as_attachment=True)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(file, "w") as archive:
        for each in names:
            archive.write(folder / each, each)
    file.seek(0)
    return FileResponse(
        file, as_attachment=True, filename=filename(f"{release.corpus.name} v{release.version}", "zip")
    )
