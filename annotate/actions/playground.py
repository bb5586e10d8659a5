"""The playground's requests. Each browser tab has its own, so that none shows another's summaries."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from annotate.models import Member
from annotate.queries.modelling import play_scope, require_supported
from ctrlsum.control import Request
from modelsvc import jobs
from modelsvc.models import Job

# A member's last request is kept for this many tabs, so that no pasted text piles up.
MAX_TABS = 10


def jobs_of(member: Member, tab: str) -> QuerySet[Job]:
    return Job.objects.filter(scope=_scope(member, tab)).order_by("pk")


@transaction.atomic
def play(
    member: Member, systems: Sequence[str], request: Request, tab: str = "", *, faithfulness: bool = False
) -> list[Job]:
    """Start a job for each system, replacing this tab's previous jobs."""
    require_supported(member.project_id, systems, [request.control])
    # The lock makes two requests from one tab replace each other, and never mix.
    Member.objects.select_for_update(no_key=True).get(pk=member.pk)
    jobs_of(member, tab).delete()
    mine = Job.objects.filter(Q(scope=play_scope(member)) | Q(scope__startswith=f"{play_scope(member)}:"))
    tabs = mine.values("scope").annotate(newest=Max("pk")).order_by("-newest")
    mine.filter(scope__in=[each["scope"] for each in tabs[MAX_TABS - 1 :]]).delete()
    scope, project_id = _scope(member, tab), member.project_id
    return [
        jobs.enqueue(
            "play",
            title=name,
            scope=scope,
            project_id=project_id,
            name=name,
            faithfulness=faithfulness,
            **vars(request),
        )
        for name in systems
    ]


def _scope(member: Member, tab: str) -> str:
    return f"{play_scope(member)}:{tab}" if tab else play_scope(member)
