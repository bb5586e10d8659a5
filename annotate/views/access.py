"""Who may open a researcher's page.

Every such route is made by `page`, so no view can forget to check the role, or to act only once.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.module_loading import import_string

from annotate.errors import Refused
from annotate.models import Member, Role
from annotate.queries.access import member_for, role_needed
from annotate.views.once import once
from annotate.views.refusals import refusal
from ctrlsum.systems.kinds.chat import hint_for
from ctrlsum.systems.names import read_name

View = Callable[..., HttpResponseBase]


def page(
    route: str,
    view: View | str,
    name: str,
    model: type[Model],
    read: Role = Role.VIEWER,
    write: Role = Role.OWNER,
) -> URLPattern:
    """Make a researcher's route, whose `pk` names a row of `model`.

    The user must be a member of that row's project, with the role `read` for a GET and `write` for a POST.
    """
    # Release 0.1 named a view by its path under `annotate.views`.
    target = import_string(f"annotate.views.{view}") if isinstance(view, str) else view

    def guarded(request: HttpRequest, pk: int, **kwargs: Any) -> HttpResponseBase:
        if not (found := member_for(researcher(request), model, pk)):
            raise Http404
        needed = read if request.method in ("GET", "HEAD") else write
        if found.role < needed:
            return refusal(request, role_needed(found, needed), 403)
        vars(request).update(
            member=found,
            may_write=found.role >= write,
            is_owner=found.role == Role.OWNER,
            write_role=write,
        )
        return target(request, pk, **kwargs)

    # A repeat is recognised before the row is looked up, since the first sending may have deleted it.
    return path(route, once(guarded), name=name)


def researcher(request: HttpRequest) -> User:
    """The signed-in user, which every view has unless it is marked `login_not_required`."""
    assert isinstance(request.user, User)
    return request.user


def member(request: HttpRequest) -> Member:
    """The signed-in user's membership of the project that this page belongs to."""
    return vars(request)["member"]


def require_hub_names(user: User, names: Iterable[str]) -> None:
    """Refuse a folder on the server unless the administrator names it. It may hold another project's data."""
    if user.is_superuser:
        return
    for name in filter(None, names):
        if not re.fullmatch(r"\w[\w.-]{0,95}(/\w[\w.-]{0,95})?", name) or Path(name).exists():
            raise Refused(
                f"“{name}” is not a hub name. Only the site's administrator may use a folder on the server."
                + hint_for(name)
            )


def require_hub_systems(member: Member, systems: Iterable[str]) -> None:
    project = member.project
    own = {
        *project.trainings.values_list("name", flat=True),
        *project.chat_presets.values_list("name", flat=True),
    }
    for name in systems:
        try:
            chosen = read_name(name)
        except ValueError as error:
            raise Refused(f"{name}: {error}") from error
        if chosen.kind.names_hub_model and chosen.base not in own:
            require_hub_names(member.user, [chosen.model])
        for option in chosen.kind.options:
            if option.name not in chosen.given:
                continue
            if option.administrator_only and not member.user.is_superuser:
                raise Refused(f"{name}: only the site's administrator may set '{option.name}'.")
            if option.names_hub_model:
                require_hub_names(member.user, [chosen.given[option.name]])
