"""What `sumlab evaluate` and `sumlab study create` do: all or nothing, and nothing more if repeated."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet

from annotate.actions import launching
from annotate.actions.imports import ImportReport, Target, ingest
from annotate.actions.outputs import import_outputs
from annotate.actions.projects import log
from annotate.designs.plan import StudyPlan
from annotate.errors import Refused
from annotate.formats.design_file import write_design
from annotate.formats.outputs import OutputRow, read_outputs
from annotate.formats.tables import Mapped, Source
from annotate.models import Corpus, Output, Pool, Project, Study
from annotate.queries.study_requests import StudyRequest, plan_for
from modelsvc.artifacts import hash_texts


@dataclass(frozen=True)
class Launched:
    study: Study
    # False if an earlier run of the same command made it.
    is_new: bool


def evaluate(
    outputs: Mapped,
    find_target: Callable[[], Target],
    request: StudyRequest,
    invitation: launching.Invitation,
    *,
    articles: Mapped | None = None,
    is_open: bool = True,
) -> tuple[ImportReport, Launched]:
    """Import a file of outputs, and start a study of them and of nothing else that the corpus holds.

    Finding the target may create a project, which is deleted again if anything fails.
    """
    systems: dict[str, None] = {}
    keys: set[str] = set()
    launched: list[Launched] = []

    def read_and_note(source: Source) -> Iterator[OutputRow]:
        for row in read_outputs(source):
            systems.setdefault(row.system)
            keys.add(row.key)
            yield row

    def launch() -> None:
        if report.added.total():
            log(corpus.project_id, None, "imported", f"{outputs.name}: {report}")
        plan = plan_for(corpus, request, len(invitation.names), list(systems))
        in_file = frozenset(pk for pk, key in corpus.articles.values_list("pk", "key") if key in keys)
        if not in_file.issuperset(_outputs(corpus, plan).values_list("article", flat=True)):
            plan = replace(plan, articles=in_file if plan.articles is None else in_file & plan.articles)
        launched.append(launch_once(corpus, plan, invitation, is_open=is_open))

    projects = set(Project.objects.values_list("pk", flat=True))
    target = find_target()
    try:
        with target.staged() as (corpus, stage):
            if articles:
                ingest(articles, target, newts=False)
            report = import_outputs(outputs, target, read_and_note)
            stage.at_the_end.append(launch)
    except BaseException:
        if target.project.pk not in projects and not target.project.corpora.exists():
            target.project.delete()
        raise
    return report, launched[0]


@transaction.atomic
def launch_once(
    corpus: Corpus, plan: StudyPlan, invitation: launching.Invitation, *, is_open: bool
) -> Launched:
    """The same plan on the same outputs finds the study that it made before. A closed one stays closed."""
    Target.of(corpus).locked()
    digest = _digest(corpus, plan)
    if study := corpus.studies.filter(import_digest=digest).first():
        launching.invite(study.pool, invitation)
        if is_open and study.pool.state == Pool.State.DRAFT:
            launching.set_open(study.pool, True, None)
        return Launched(study, is_new=False)
    if corpus.studies.filter(name=plan.name).exists():
        raise Refused(
            f"“{corpus.name}” already has a study named “{plan.name}”, made with other choices or other "
            "outputs. Name the new one with --name, or add raters to that one with `sumlab study invite`."
        )
    study = launching.launch(corpus, plan, invitation, None, is_open=is_open)
    Study.objects.filter(pk=study.pk).update(import_digest=digest)
    return Launched(study, is_new=True)


def _outputs(corpus: Corpus, plan: StudyPlan) -> QuerySet[Output]:
    return Output.objects.filter(system__corpus=corpus, system__name__in=plan.systems).order_by("pk")


def _digest(corpus: Corpus, plan: StudyPlan) -> str:
    rows = _outputs(corpus, plan).values_list("article", "system__name", "control", "value", "text")
    wanted = (row for row in rows.iterator() if plan.articles is None or row[0] in plan.articles)
    choices = [write_design(plan), repr(plan.origin and (plan.origin.experiment, plan.origin.task))]
    if plan.articles is not None and not rows.exists():
        choices.append(repr(sorted(plan.articles)))
    return hash_texts(chain(choices, map(repr, wanted)))
