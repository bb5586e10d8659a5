"""From an upload, through a preview, into a corpus."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from annotate.actions import importer
from annotate.errors import Refused
from annotate.formats.kinds import guess_kind
from annotate.formats.mapped import Mapped
from annotate.forms.imports import LayoutForm, MappingForm, NewCorpusForm, NewEvaluationForm, UploadForm
from annotate.models import Import, Project
from annotate.views.access import require_hub_names, researcher
from annotate.views.base import one_of

PAGES = {"articles": "corpus", "newts": "corpus", "outputs": "systems", "mturk-summaries": "systems"}
# The preview reads no further, so that the page is quick. The import itself checks every row.
PREVIEW_ROWS = 1000
ALREADY_IMPORTED = (
    "This file had already been imported, so the choices on that page were not applied. "
    "To read it another way, upload it again."
)


def receive(request: HttpRequest, form: UploadForm, project: Project, corpus_name: str) -> HttpResponse:
    user, dataset = researcher(request), form.cleaned_data["dataset"]
    require_hub_names(user, [name := dataset.partition(":")[0]])
    if name and "/" not in name:  # A bare "json" or "csv" would read the server's working folder.
        raise Refused("Give the dataset's whole name, as OWNER/NAME.")
    record = importer.receive(
        project, user, corpus_name, form.uploads, dataset, starts_corpus=isinstance(form, NewCorpusForm)
    )
    if dataset:  # It may take long to download, so a job tries it as it is. If that fails, it can be mapped.
        importer.start(record, "" if form.default == "articles" else form.default, {}, {})
    return redirect(reverse("import", args=[record.pk], query={"for": form.default}))


def receive_outputs(request: HttpRequest, form: NewEvaluationForm) -> HttpResponse:
    """Start a corpus from a file of outputs. The preview is shown only if it is asked for, or is needed."""
    project, name = form.cleaned_data["project"], form.cleaned_data["name"]
    if form.cleaned_data["dataset"]:
        return receive(request, form, project, name)
    record = importer.receive(project, researcher(request), name, form.uploads, starts_corpus=True)
    kind = _plain_kind(record)
    if kind == "outputs" and "preview" not in request.POST:
        try:
            importer.start(record, kind, {}, {})
        except Refused as error:
            messages.error(request, f"Nothing was stored. {error}")
    return redirect(reverse("import", args=[record.pk], query={"for": kind or "outputs"}))


def _plain_kind(record: Import) -> str:
    """The kind of table that an upload of outputs really is, or nothing if it cannot be read as it stands."""
    path = importer.source_of(record).path
    try:
        # Read as outputs, a file of finished ratings would lose its scores without a word.
        if importer.KINDS[kind := guess_kind(Mapped(path))].has_scores:
            return kind
        found = importer.preview(Mapped(path, limit=PREVIEW_ROWS), default="outputs")
    except Refused:
        return ""
    return "" if found.problem else found.kind


def upload(request: HttpRequest, pk: int) -> HttpResponse:
    record = get_object_or_404(Import, pk=pk)
    if request.headers.get("HX-Request") and not (record.job and record.job.active):
        return HttpResponseClientRefresh()
    if record.corpus_id:
        if request.method == "POST":
            messages.warning(request, ALREADY_IMPORTED)
        messages.success(request, record.report)
        if record.starts_corpus and record.kind == "outputs":
            return redirect("evaluate", record.corpus_id)
        return redirect(PAGES.get(record.kind or "articles", "studies"), record.corpus_id)
    context: dict[str, object] = {"record": record, "kinds": importer.KINDS}
    if not (record.job and record.job.active):
        try:
            if _preview_or_start(request, record, context):
                return redirect(request.get_full_path())
        except Refused as error:
            context["problem"] = error
    return render(request, "imports/import.html", context)


def _preview_or_start(request: HttpRequest, record: Import, context: dict[str, object]) -> bool:
    """Whether the import was started. If not, `context` has as much of the preview as could be made."""
    kind, default = (one_of(request.GET.get(name, ""), ["", *importer.KINDS]) for name in ("kind", "for"))
    path = importer.source_of(record).path
    context["layout"] = layout = LayoutForm(request.GET, path=path)
    source = Mapped(path, limit=PREVIEW_ROWS, **layout.overrides())
    found = importer.preview(source, kind, default or "articles")
    form = MappingForm.of(request, preview=found)
    context |= {"preview": found, "form": form, "problem": found.problem, "limit": PREVIEW_ROWS}
    if not form.is_valid():
        return False
    columns, constants = form.mapping()
    overrides = layout.overrides() | form.overrides()
    found = importer.preview(Mapped(path, columns, constants, limit=PREVIEW_ROWS, **overrides), found.kind)
    context |= {"preview": found, "problem": found.problem}
    if "again" in request.POST or not layout.is_valid():
        return False
    importer.start(record, found.kind, columns, constants, overrides=overrides)
    return True
