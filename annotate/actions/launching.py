"""Opening and closing campaigns and studies, and inviting people to them, for pages, API and commands."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import raters, work
from annotate.actions.campaigns import CampaignPlan, create_campaign
from annotate.actions.imports import Target
from annotate.actions.projects import log
from annotate.actions.studies import StudyPlan, create_study
from annotate.errors import Refused
from annotate.models import Campaign, Corpus, Enrolment, Pool, Study

MAX_INVITED = 1000
MAX_NAME, MAX_PANEL = 200, 50


@dataclass(frozen=True)
class Invitation:
    names: Sequence[str] = ()
    panel: str = ""
    # Whether each rater takes whatever is free, instead of an even share.
    first_come: bool = False


@transaction.atomic
def launch(
    corpus: Corpus, plan: StudyPlan, invitation: Invitation, user: User | None, *, is_open: bool = True
) -> Study:
    """Create a study, invite its raters and open it. If any of that is refused, nothing is stored."""
    study = create_study(corpus, plan)
    invite(study.pool, invitation)
    if is_open:
        set_open(study.pool, True, user)
    return study


@transaction.atomic
def launch_campaign(
    corpus: Corpus, plan: CampaignPlan, invitation: Invitation, user: User | None, *, is_open: bool
) -> Campaign:
    """Create a campaign and invite its writers. Its name must be new, so a repeat makes no other."""
    Target.of(corpus).locked()
    if corpus.campaigns.filter(name=plan.name).exists():
        raise Refused(f"“{corpus.name}” already has a campaign named “{plan.name}”. Choose another name.")
    campaign = create_campaign(corpus, plan, opens_when_ready=is_open)
    invite(campaign.pool, invitation)
    if is_open:
        log(corpus.project_id, user, "opened", campaign.name)
    return campaign


@transaction.atomic
def set_open(pool: Pool, is_open: bool, user: User | None) -> None:
    """Open or close a campaign or a study. If it is that way already, nothing changes."""
    work.lock_pool(pool.pk)
    pool.refresh_from_db(fields=["state"])
    if pool.state == (Pool.State.OPEN if is_open else Pool.State.CLOSED):
        return
    _refuse_if_imported(pool)
    if is_open and pool.kind == Pool.Kind.WRITING and pool.campaign.waits_for_topic_model:
        raise Refused("The campaign’s topic model is still being made. Open it when that job has finished.")
    if pool.state == Pool.State.DRAFT and not is_open:
        raise Refused(f"“{pool.owner.name}” has never been opened, so it cannot be closed.")
    work.set_open(pool, is_open)
    pool.refresh_from_db(fields=["state"])
    log(pool.project_id, user, "opened" if is_open else "closed", pool.owner.name)


@transaction.atomic
def invite(pool: Pool, invitation: Invitation) -> list[Enrolment]:
    """Return an enrolment for each name. A name that has one keeps it; a name listed twice is two people."""
    _refuse_if_imported(pool)
    names, panel = [name.strip() for name in invitation.names], invitation.panel.strip()
    if len(names) > MAX_INVITED:
        raise Refused(f"Invite at most {MAX_INVITED:,} people at a time.")
    if not all(0 < len(name) <= MAX_NAME and _is_one_line(name) for name in names):
        raise Refused(f"Each person needs a name of 1 to {MAX_NAME} characters, on one line.")
    if len(panel) > MAX_PANEL or not _is_one_line(panel):
        raise Refused(f"A panel's name has at most {MAX_PANEL} characters, on one line.")
    if pool.kind == Pool.Kind.RATING:
        return raters.invite(pool.study, names, panel, even_shares=not invitation.first_come)
    work.lock_pool(pool.pk)
    return [_writer_named(pool, name) for name in raters.told_apart(names)]


def _writer_named(pool: Pool, name: str) -> Enrolment:
    if known := pool.enrolments.filter(label=name).first():
        return known
    return pool.enrolments.create(participant=pool.project.participants.create(), label=name)


def _is_one_line(text: str) -> bool:
    """Names are printed one a line, with a tab before the link. A surrogate cannot be stored at all."""
    return not any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text)


def _refuse_if_imported(pool: Pool) -> None:
    if getattr(pool.owner, "provenance", ""):
        raise Refused("These ratings were not collected here, so the study cannot be opened to raters.")
