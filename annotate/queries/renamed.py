"""Finding a system by the name that a study knows it by, which may be one that it no longer has."""

from collections.abc import Iterable
from dataclasses import replace

from annotate.designs.plan import StudyPlan
from annotate.models import Corpus, Study, System


def systems_by_name(corpus: Corpus) -> dict[str, System]:
    """Each system under its present name, and under its former ones."""
    return {name: system for system in corpus.systems.all() for name in system.names}


def present_names(corpus: Corpus, names: Iterable[str]) -> list[str]:
    known = systems_by_name(corpus)
    return [known[name].name if name in known else name for name in names]


def with_present_names(corpus: Corpus, plan: StudyPlan) -> StudyPlan:
    target, *systems = present_names(corpus, [plan.target, *plan.systems])
    return replace(plan, systems=systems, target=target)


def renamed_since(study: Study) -> list[tuple[str, System]]:
    """The study's systems that have another name now, each with the name that it has in the study."""
    if study.is_imported:
        return []
    known = systems_by_name(study.corpus)
    return [(name, known[name]) for name in study.systems if name in known and known[name].name != name]
