"""Renaming a system, and replacing its outputs."""

import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import inputs, work
from annotate.actions.imports import Target
from annotate.actions.outputs import import_outputs
from annotate.actions.projects import log
from annotate.actions.study_edits import edit_draft
from annotate.designs import rules
from annotate.errors import Refused
from annotate.formats.files import BadColumns, check_rows
from annotate.formats.outputs import OutputRow, read_outputs
from annotate.formats.tables import Mapped, Source
from annotate.models import Candidate, Pool, Study, System
from annotate.queries import offers
from annotate.queries.inputs import draw_of
from annotate.queries.renamed import systems_by_name
from annotate.queries.uses import Use, experiments_of, in_words, studies_of, title_of
from ctrlsum.stats.wording import count


def _locked(system: System) -> tuple[System, list[Study], list[Study]]:
    """The system as it is now, the drafts that use it, and the other studies. No draft can open meanwhile."""
    Target.of(system.corpus).locked()
    try:
        system = System.objects.get(pk=system.pk)
    except System.DoesNotExist:
        raise Refused(f"“{system.name}” has been deleted.") from None
    for study in studies_of(system):
        work.lock_pool(study.pool_id)
    studies = studies_of(system)
    drafts = [study for study in studies if study.pool.state == Pool.State.DRAFT]
    return system, drafts, [study for study in studies if study not in drafts]


@transaction.atomic
def rename(system: System, name: str, user: User | None) -> None:
    """Drafts take the new name. Studies that have opened keep the old one, and so do releases."""
    system, drafts, opened = _locked(system)
    old = system.name
    if name == old:
        return
    _require_free_name(system, name)
    in_use = [each for each in system.names if any(each in study.systems for study in opened)]
    if old in in_use and old in offers.BUILT_IN:
        raise Refused(f"A study has rated this system as “{old}”, which would then mean a built-in system.")
    if old != name and any(name in study.systems for study in drafts):
        raise Refused(f"A draft study compares this system with one named “{name}”.")
    for study in drafts:
        _rename_in_draft(study, dict.fromkeys(system.names, name))
    system.name, system.former_names = name, [each for each in in_use if each != name]
    system.save(update_fields=["name", "former_names"])
    log(system.corpus.project_id, user, "renamed a system", f"“{old}” is now “{name}”")


def _require_free_name(system: System, name: str) -> None:
    if not 0 < len(name) <= 200 or not name.isprintable():
        raise Refused("A name has 1 to 200 printable characters.")
    if name.casefold() in map(str.casefold, offers.BUILT_IN):
        raise Refused(f"“{name}” is the name of a built-in system.")
    for taken, other in systems_by_name(system.corpus).items():
        if other != system and taken.casefold() == name.casefold():
            if taken == other.name:
                raise Refused(f"This corpus already has a system named “{taken}”.")
            raise Refused(
                f"A study knows “{other.name}” as “{taken}”, so no other system can have that name."
            )


def _rename_in_draft(study: Study, names: dict[str, str]) -> None:
    def renamed(name: str) -> str:
        return names.get(name, name)

    for old, new in names.items():
        Candidate.objects.filter(item__study=study, system=old).update(system=new)
    study.systems = [renamed(name) for name in study.systems]
    study.target, study.presentation = renamed(study.target), ""
    study.save(update_fields=["systems", "target", "presentation"])
    if how := draw_of(study):
        how = replace(
            how,
            uncontrolled=[renamed(name) for name in how.uncontrolled],
            signatures={renamed(name): value for name, value in how.signatures.items()},
            unanswered={renamed(name): value for name, value in how.unanswered.items()},
            trained_on={renamed(name): value for name, value in how.trained_on.items()},
        )
        inputs.record(study, how)


def why_fixed(system: System) -> str:
    """Why its outputs cannot be replaced. It is empty if they can."""
    opened = [study for study in studies_of(system) if study.pool.state != Pool.State.DRAFT]
    if uses := [Use(title_of(study)) for study in opened] + experiments_of(system):
        return f"Its outputs are in use: {in_words(uses)}. Upload new ones under another name."
    if system.signature:
        return "Its outputs were generated here, as its signature says. Upload yours under another name."
    return ""


def replace_outputs(system: System, path: Source, user: User | None) -> str:
    """Replace all the system's outputs with a file's, or none of them, and say what was done."""
    source = _with_a_system(Mapped.of(path), system.name)
    try:
        wanted = _name_in_file(system, source)
    except BadColumns as error:
        raise Refused(f"{error} Columns cannot be chosen here, so rename them in the file.") from error
    if reason := why_fixed(system):
        raise Refused(reason)

    def read(source: Source) -> Iterator[OutputRow]:
        return (replace(row, system=system.name) for row in read_outputs(source) if row.system == wanted)

    said = ""

    def take_over() -> None:
        nonlocal said
        said = _take_outputs(system, holder)
        if wanted != system.name:
            said += f" The file calls this system “{wanted}”."
        if report.added["articles"]:
            said += f" The file also added {count(report.added['articles'], 'article')} to the corpus."
        log(corpus.project_id, user, "replaced outputs", f"{source.name}: {said}")

    # The new outputs gather under a system that nobody else sees, so that participants do not wait for them.
    target = Target.of(system.corpus)
    with target.staged() as (corpus, stage):
        with stage.step():
            holder = corpus.systems.create(name=uuid.uuid4().hex)
        report = import_outputs(source, target, read, holder=holder)
        stage.at_the_end.append(take_over)
    return said


def _take_outputs(system: System, holder: System) -> str:
    """Give the system the holder's outputs in place of its own, and say what was done."""
    system, drafts, _ = _locked(system)
    if reason := why_fixed(system):
        raise Refused(reason)
    before = system.outputs.all().delete()[0]
    after = holder.outputs.update(system=system)
    holder.delete()
    said = f"“{system.name}” now has {count(after, 'output')}, in place of {before:,}."
    for study in drafts:
        # Metrics that were uploaded for the old texts must not pass to the new ones.
        Candidate.objects.filter(item__study=study, system=system.name).update(metrics={})
        with rules.at(f"The draft “{study.name}” could not be drawn again, so nothing was replaced"):
            items = edit_draft(study, lambda plan: plan).items.count()
        said += f" The draft “{study.name}” was drawn again, and has {count(items, 'item')}."
    return said


def _with_a_system(source: Mapped, name: str) -> Mapped:
    """A file that names no system, by a column or by its headings, is this one's."""
    try:
        next(read_outputs(source.for_a_look()), None)
    except BadColumns:
        return replace(source, constants={**source.constants, "system": name})
    return source


def _name_in_file(system: System, source: Mapped) -> str:
    """Which of the file's systems to take: its only one, or else the one with this system's name."""
    names: Counter[str] = Counter()
    check_rows(names.update([row.system]) for row in read_outputs(source.for_a_look()))
    if system.name in names:
        return system.name
    if len(names) != 1:
        listed = ", ".join(list(names)[:10]) or "no system"
        raise Refused(f"{source.name} has outputs of {listed}, and none of “{system.name}”.")
    (name,) = names
    if name in systems_by_name(system.corpus):
        raise Refused(f"{source.name} has the outputs of “{name}”, which is another system of this corpus.")
    return name
