"""Having an imported study's outputs rated in a new study."""

from collections.abc import Sequence
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import work
from annotate.actions.housekeeping import require_free_name
from annotate.actions.imports import Target
from annotate.actions.projects import log
from annotate.actions.studies import StudyPlan, create_study
from annotate.designs import Design, rules
from annotate.errors import Refused
from annotate.models import Candidate, Output, Study, System
from annotate.queries import offers
from annotate.queries.renamed import systems_by_name

FIELDS = ("article_id", "control", "value", "group", "text")


@transaction.atomic
def rate_again(study: Study, name: str, design: Design, systems: Sequence[str], user: User | None) -> Study:
    """Make these systems of the study into systems of its corpus, and create a draft on the same articles."""
    require_free_name(study, name, is_for_copy=True)
    corpus = Target.of(study.corpus).locked()
    names = [_as_system(study, each).name for each in systems]
    articles = frozenset(study.items.values_list("article", flat=True))
    plan = StudyPlan(name, design, names, items=study.items.count(), articles=articles)
    rules.check_plan(plan, offers.system_names(corpus))
    created = create_study(corpus, plan)
    log(corpus.project_id, user, "drafted a study", f"“{name}”, of the outputs of “{study.name}”")
    return created


def _as_system(study: Study, name: str) -> System:
    """A system that has these very outputs. If the name stands for other texts, the study's name is added."""
    candidates = Candidate.objects.filter(item__study=study, system=name).order_by("item__number")
    rows = list(
        candidates.values_list("item__article", "item__control", "item__value", "item__group", "text")
    )
    if not any(row[-1].strip() for row in rows):
        raise Refused(f"The study has no summaries by “{name}”, so there is nothing to rate.")
    known = systems_by_name(study.corpus)
    longer = f"{name[:90]} ({study.name})"
    for turn in count():
        label = f"{longer} {turn}" if turn > 1 else (name, longer)[turn]
        if system := known.get(label):
            on_its_articles = system.outputs.filter(article__in=study.items.values("article"))
            if set(on_its_articles.values_list(*FIELDS)) == set(rows):
                return system
        elif label not in offers.BUILT_IN:
            break
    system = study.corpus.systems.create(name=label)
    outputs = [Output(system=system, **dict(zip(FIELDS, row, strict=True))) for row in rows]
    Output.objects.bulk_create(outputs, work.BATCH)
    return system
