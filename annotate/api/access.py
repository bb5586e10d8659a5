"""Who a token is, and which rows it may name."""

from typing import TypeVar

from django.db.models import Model
from django.http import Http404, HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from annotate.models import Member, Role
from annotate.queries.access import member_by_token, project_of

M = TypeVar("M", bound=Model)


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Member | None:
        """Any member's token may read, but only an owner's may write."""
        member = member_by_token(token)
        if member and request.method != "GET" and member.role != Role.OWNER:
            raise HttpError(403, "Only an owner's token may change anything.")
        return member


def member_of(request: HttpRequest) -> Member:
    return vars(request)["auth"]


def get_in_project(request: HttpRequest, model: type[M], id: int) -> M:
    """Fetch a row of the token's project. Another project's row is a 404."""
    if not 0 < id < 10**15 or project_of(model, id) != member_of(request).project_id:
        raise Http404
    return model._default_manager.get(pk=id)
