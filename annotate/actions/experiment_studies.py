"""The study that has an experiment's outputs rated."""

from collections.abc import Collection

from django.db import transaction

from annotate.actions import studies
from annotate.designs import MAX_SYSTEMS, PRESETS
from annotate.errors import Refused
from annotate.models import Experiment, Result, Study
from annotate.queries import offers
from annotate.queries.inputs import draw_of
from annotate.queries.modelling import TASKS
from annotate.queries.plans import requests_of
from annotate.queries.renamed import present_names

# An article's id, a control and its value.
Key = tuple[int, str, str]


@transaction.atomic
def study_from(experiment: Experiment, task: str) -> Study:
    """Create a draft study of this experiment's outputs for one task, or return the one that exists.

    If there are more systems than fit on a screen, the best by ROUGE-1 are taken.
    """
    experiment = Experiment.objects.select_for_update(no_key=True).get(pk=experiment.pk)
    results = list(experiment.results.filter(task=task).select_related("system"))
    if not results:
        raise Refused("This experiment has no outputs for that control yet.")
    best = sorted(results, key=lambda each: -(each.figures.get("rouge1", {}).get("value") or 0))[:MAX_SYSTEMS]
    names = [result.system.name for result in results if result in best]
    requests = requests_of(experiment, task, best)
    if len(names) == 1:
        names += _baseline(experiment, results[0], requests)
    name = study_name(experiment, task)
    for study in experiment.corpus.studies.filter(name=name).order_by("pk"):
        if present_names(experiment.corpus, study.systems) == names and _is_from(study, experiment, requests):
            return study
    design = PRESETS["quality" if task == "none" else "control"]
    origin = studies.Origin(experiment.pk, task, requests, len(results))
    plan = studies.StudyPlan(name, design, names, seed=experiment.seed, origin=origin)
    return studies.create_study(experiment.corpus, plan)


def study_name(experiment: Experiment, task: str) -> str:
    return f"{experiment.name}: {TASKS[task].lower()}"


def _baseline(experiment: Experiment, result: Result, requests: Collection[Key]) -> list[str]:
    """Choose what to compare a lone system with: its own uncontrolled outputs, or else lead-3.

    Lead-3 itself is compared with nothing.
    """
    if result.name.lower().startswith(offers.LEAD.lower()):
        return []
    plain = experiment.results.filter(name=result.name, task="none").exclude(pk=result.pk).first()
    if plain:
        summarized = set(experiment.asks.filter(control="none").values_list("article", flat=True))
        if all(article in summarized for article, _, _ in requests):
            return [plain.system.name]
    return [offers.LEAD]


def _is_from(study: Study, experiment: Experiment, requests: Collection[Key]) -> bool:
    if draw_record := draw_of(study):
        return draw_record.experiment == experiment.pk
    # Release 0.1 kept no record, and could mix in the requests of another experiment.
    return all(key in requests for key in study.items.values_list("article", "control", "value"))
