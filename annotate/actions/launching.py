"""From a plan to raters' links in one transaction, and opening or closing from anywhere."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import raters, work
from annotate.actions.projects import log
from annotate.actions.studies import StudyPlan, create_study
from annotate.errors import Refused
from annotate.models import Corpus, Pool, Study


@transaction.atomic
def launch(
    corpus: Corpus,
    plan: StudyPlan,
    names: Sequence[str],
    user: User | None,
    *,
    panel: str = "",
    is_open: bool = True,
) -> Study:
    """Create a study, invite its raters and open it. If any of that is refused, nothing is stored."""
    study = create_study(corpus, plan)
    raters.invite(study, names, panel, even_shares=True)
    if is_open:
        set_open(study.pool, True, user)
    return study


@transaction.atomic
def set_open(pool: Pool, is_open: bool, user: User | None) -> None:
    """Open or close a campaign or a study. If it is that way already, nothing changes."""
    work.lock_pool(pool.pk)
    pool.refresh_from_db(fields=["state"])
    if pool.state == (Pool.State.OPEN if is_open else Pool.State.CLOSED):
        return
    if getattr(pool.owner, "provenance", ""):
        raise Refused("These ratings were not collected here, so the study cannot be opened to raters.")
    if pool.state == Pool.State.DRAFT and not is_open:
        raise Refused(f"“{pool.owner.name}” has never been opened, so it cannot be closed.")
    work.set_open(pool, is_open)
    pool.refresh_from_db(fields=["state"])
    log(pool.project_id, user, "opened" if is_open else "closed", pool.owner.name)
