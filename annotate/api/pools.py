"""What the calls on studies and on campaigns share."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from ninja.errors import HttpError

from annotate.actions import launching
from annotate.api.access import member_of
from annotate.models import Campaign, Enrolment, Pool, Role, Study
from annotate.queries import links
from annotate.queries.work import progress


def status_of(owner: Campaign | Study) -> dict[str, Any]:
    so_far = progress(owner.pool)
    return {
        "id": owner.pk,
        "name": owner.name,
        "state": owner.pool.state,
        "done": so_far.done,
        "wanted": so_far.wanted,
    }


def links_of(request: HttpRequest, pool: Pool, only: Sequence[Enrolment] | None = None) -> dict[str, Any]:
    if member_of(request).role != Role.OWNER:
        raise HttpError(403, "Only an owner's token may read links, which let anyone act as a participant.")
    site = settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")
    return {"shared": links.shared_link(pool, site), "personal": links.personal_links(pool, site, only)}


def set_open(request: HttpRequest, owner: Campaign | Study, is_open: bool) -> dict[str, Any]:
    launching.set_open(owner.pool, is_open, member_of(request).user)
    return status_of(owner)


def toml(text: str) -> HttpResponse:
    return HttpResponse(text, "application/toml; charset=utf-8")
