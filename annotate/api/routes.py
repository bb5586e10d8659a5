import tempfile
from typing import Any, Literal

from django.http import FileResponse, HttpRequest, HttpResponse
from ninja import File, Form, NinjaAPI, UploadedFile
from ninja.errors import HttpError

from annotate.actions import experiments, importer
from annotate.actions.projects import log
from annotate.actions.releases import start_release
from annotate.actions.training import start_training
from annotate.api import campaign_routes, judge_routes, schemas, study_routes
from annotate.api.access import Bearer, get_in_project, member_of
from annotate.api.idempotency import idempotent
from annotate.api.reference import Reference
from annotate.api.study_routes import list_studies as list_studies  # Defined here in release 0.1.
from annotate.errors import Refused
from annotate.formats.mapped import OVERRIDES, parse_map
from annotate.models import Corpus, Experiment, Release, Role, Study
from annotate.queries import datasets
from annotate.views.access import require_hub_names, require_hub_systems
from annotate.views.choices import choices_file, preferences_file
from annotate.views.releases import send_release
from ctrlsum.installation import advice_on
from ctrlsum.training import PRESETS
from modelsvc import jobs
from modelsvc.models import Job

api = NinjaAPI(
    title="sumlab",
    version="1",
    description=(
        "Make a token on your project's page, and send the header Authorization: Bearer TOKEN. "
        "A POST that is sent again with the same Idempotency-Key header acts once."
    ),
    auth=Bearer(),
    docs=Reference(),
    urls_namespace="api",
)
api.add_decorator(idempotent, mode="view")
api.add_router("", study_routes.router)
api.add_router("", campaign_routes.router)
api.add_router("", judge_routes.router)


@api.exception_handler(Refused)
def refused(request: HttpRequest, error: Any) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


@api.exception_handler(ModuleNotFoundError)
def not_installed(request: HttpRequest, error: Any) -> HttpResponse:
    if not advice_on(error):
        raise error
    return api.create_response(request, {"detail": advice_on(error)}, status=400)


@api.get("/corpora", response=list[schemas.Named])
def list_corpora(request: HttpRequest) -> Any:
    return member_of(request).project.corpora.order_by("pk")


@api.post("/imports", response=schemas.Started)
def start_import(
    request: HttpRequest, options: Form[schemas.ImportIn], file: File[list[UploadedFile]]
) -> Any:
    """Articles, a NEWTS file or a Mechanical Turk batch; with "kind", outputs or ratings."""
    member, columns = member_of(request), parse_map(options.map)
    record = importer.receive(
        member.project, member.user, options.corpus, [(each.name or "", each) for each in file]
    )
    constants = {
        name: value for name, value in (("split", options.split), ("system", options.system)) if value
    }
    overrides = {name: getattr(options, name) for name in OVERRIDES}
    importer.start(record, options.kind, columns, constants, wait=False, overrides=overrides)
    return record


@api.get("/jobs/{id}", response=schemas.JobOut)
def get_job(request: HttpRequest, id: int) -> Any:
    job = get_in_project(request, Job, id)
    if job.queue == "crowd" and member_of(request).role != Role.OWNER:
        raise HttpError(403, "Only an owner's token may read a Prolific job, which can show people's pay.")
    return job


@api.post("/jobs/{id}/{action}", response=schemas.JobOut)
def change_job(request: HttpRequest, id: int, action: Literal["cancel", "retry"]) -> Any:
    job = get_in_project(request, Job, id)
    if action == "cancel":
        jobs.cancel(job)
    else:
        jobs.retry(job)
    return Job.objects.get(pk=id)


@api.post("/corpora/{id}/trainings", response=schemas.Started)
def train(request: HttpRequest, id: int, plan: schemas.TrainingIn) -> Any:
    corpus = get_in_project(request, Corpus, id)
    try:
        recipe = PRESETS[plan.preset].changed(plan.settings)
    except ValueError as error:
        raise Refused(str(error)) from error
    require_hub_names(member_of(request).user, [recipe.backbone, recipe.tagger])
    return start_training(corpus, plan.name, recipe)


@api.post("/corpora/{id}/experiments", response=schemas.Started)
def start_experiment(request: HttpRequest, id: int, plan: schemas.ExperimentIn) -> Any:
    corpus = get_in_project(request, Corpus, id)
    require_hub_systems(member_of(request), plan.systems)
    chosen: Any = plan.model_dump(exclude={"token_cap"}) | {
        name: list(dict.fromkeys(getattr(plan, name))) for name in ("systems", "tasks")
    }
    return experiments.start_within_cap(
        corpus, experiments.ExperimentPlan(**chosen), plan.token_cap, member_of(request).user
    )


@api.get("/experiments/{id}/results", response=list[schemas.ResultOut])
def experiment_results(request: HttpRequest, id: int) -> Any:
    return get_in_project(request, Experiment, id).results.select_related("system")


@api.get("/studies/{id}/results")
def study_results(request: HttpRequest, id: int) -> list[dict[str, Any]]:
    """For each criterion, panel and group, what "sumlab analyze --json" gives."""
    from annotate.queries.results import slices  # scipy loads only in a process that needs it.

    return [
        {"criterion": part.criterion.name, "panel": part.panel, "group": part.group}
        | part.analysis.to_json()
        | (part.report.to_json() if part.report else {})
        for part in slices(get_in_project(request, Study, id))
    ]


@api.get("/studies/{id}/choices.csv")
def study_choices(request: HttpRequest, id: int) -> Any:
    """The side-by-side choices that count, as "sumlab analyze" reads them."""
    study = get_in_project(request, Study, id)
    log(study.corpus.project_id, member_of(request).user, "exported", f"{study.name}: choices")
    return choices_file(study)


@api.get("/studies/{id}/preferences.jsonl")
def study_preferences(request: HttpRequest, id: int) -> Any:
    """The choices that have a winner, as prompt, chosen and rejected."""
    study = get_in_project(request, Study, id)
    log(study.corpus.project_id, member_of(request).user, "exported", f"{study.name}: preferences")
    return preferences_file(study)


@api.get("/corpora/{id}/export/{table}.{format}")
def export(
    request: HttpRequest,
    id: int,
    table: Literal["summaries", "ratings", "articles"],
    format: Literal["newts", "jsonl", "parquet", "xlsx"],
) -> Any:
    """The accepted summaries, the counted ratings or the articles, as they stand now."""
    corpus, file = get_in_project(request, Corpus, id), tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    datasets.export(corpus, datasets.source_of(corpus), table, format, file)
    log(corpus.project_id, member_of(request).user, "exported", f"{corpus.name}: {table}")
    return FileResponse(
        file, as_attachment=True, filename=f"{table}.{'csv' if format == 'newts' else format}"
    )


@api.get("/corpora/{id}/releases", response=list[schemas.ReleaseOut])
def list_releases(request: HttpRequest, id: int) -> Any:
    return get_in_project(request, Corpus, id).releases.select_related("artifact").order_by("version")


@api.post("/corpora/{id}/releases", response=schemas.Started)
def release(request: HttpRequest, id: int, terms: schemas.ReleaseIn) -> Any:
    corpus = get_in_project(request, Corpus, id)
    return start_release(corpus, **terms.model_dump(), user=member_of(request).user)


@api.get("/releases/{id}/{name}")
def release_file(request: HttpRequest, id: int, name: str) -> Any:
    """A file that its manifest lists, or all.zip."""
    return send_release(get_in_project(request, Release, id), name, member_of(request).user)
