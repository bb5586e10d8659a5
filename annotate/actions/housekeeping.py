"""Renaming, archiving and cloning campaigns and studies."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import campaign_edits, studies, work
from annotate.actions.projects import log
from annotate.designs import PILOT
from annotate.errors import Refused
from annotate.models import Campaign, Pool, Study
from annotate.queries.plans import plan_of
from annotate.queries.renamed import with_present_names


def noun_of(owner: Campaign | Study) -> str:
    return type(owner).__name__.lower()


def require_free_name(owner: Campaign | Study, name: str, *, is_for_copy: bool = False) -> None:
    """Commands find a campaign or a study by its name, and a release names its files after its studies."""
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise Refused("A name has 1 to 100 printable characters.")
    namesakes = type(owner).objects.filter(corpus=owner.corpus, name__iexact=name)
    if not is_for_copy:
        namesakes = namesakes.exclude(pk=owner.pk)
    if namesakes.exists():
        raise Refused(f"This corpus already has a {noun_of(owner)} named “{name}”.")


@transaction.atomic
def rename(owner: Campaign | Study, name: str, user: User | None) -> None:
    """Links keep working. A release that has been asked for keeps the name that it recorded."""
    require_free_name(owner, name)
    if name != owner.name:
        type(owner).objects.filter(pk=owner.pk).update(name=name)
        log(owner.pool.project_id, user, f"renamed a {noun_of(owner)}", f"“{owner.name}” is now “{name}”")


@transaction.atomic
def set_archived(owner: Campaign | Study, archived: bool, user: User | None) -> None:
    """Archiving closes what is open. Bringing it back does not open it again."""
    work.lock_pool(owner.pool_id)
    pool = Pool.objects.get(pk=owner.pool_id)
    if pool.archived == archived:
        return
    if pool.state == Pool.State.OPEN:
        work.set_open(pool, False)
        log(pool.project_id, user, "closed", owner.name)
    Campaign.objects.filter(pool=pool).update(opens_when_ready=False)
    Pool.objects.filter(pk=pool.pk).update(archived=archived)
    log(pool.project_id, user, "archived" if archived else "brought back", owner.name)


@transaction.atomic
def clone(owner: Campaign | Study, name: str, user: User | None) -> Campaign | Study:
    """A draft with the same design. It has no participants, no answers and no terms for a crowd."""
    require_free_name(owner, name, is_for_copy=True)
    if isinstance(owner, Campaign):
        return campaign_edits.clone(owner, name, user)
    copy = _clone_study(owner, name)
    log(owner.pool.project_id, user, "cloned a study", f"“{owner.name}” as “{name}”")
    return copy


def _clone_study(study: Study, name: str) -> Study:
    """Its items are drawn again, with the same seed, from what the corpus holds now."""
    if study.is_imported:
        raise Refused("An imported study has no design to clone. Have its outputs rated again instead.")
    if study.design.key == PILOT.key:
        pilot = studies.create_pilot(
            study.corpus, study.items.count(), study.pool.answers_per_unit, study.seed
        )
        pilot.name = name
        pilot.save(update_fields=["name"])
        return pilot
    return studies.create_study(
        study.corpus, with_present_names(study.corpus, replace(plan_of(study), name=name))
    )
