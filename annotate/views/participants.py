"""What writers' and raters' views share. A signed personal link is a participant's only credential."""

from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from annotate.actions import finishing
from annotate.formats.prolific import COMPLETE
from annotate.languages import active
from annotate.models import Enrolment, Lease, Participant, Pool, Visit
from annotate.queries.languages import corpus_language
from annotate.queries.work import answered, lease_of, personal_place, why_idle
from annotate.views import drafts

View = Callable[..., HttpResponse]
_turn = Lock()


def personal(kind: str) -> Callable[[View], View]:
    """Turns the link into an enrolment, and a lease id into a lease, which must be that person's own.

    It also sets the page's language.
    No cookie grants anything here, so there is no request for another site to forge.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def fetch(request: HttpRequest, key: str, lease: int | None = None, **kwargs: Any) -> HttpResponse:
            if not (enrolment := personal_place(key, kind)):
                raise Http404
            active.activate(request, corpus_language(enrolment.pool))
            if enrolment.revoked:
                return render(request, "work/idle.html", {"why": "revoked"}, status=403)
            if lease is None:
                return view(request, enrolment, **kwargs)
            if not (own := lease_of(enrolment, lease)):
                raise Http404
            return view(request, own, **kwargs)

        return login_not_required(csrf_exempt(never_cache(fetch)))

    return decorate


def in_turn(view: View) -> View:
    """On SQLite, a process serves one such request at a time.

    They all need the database's one write lock anyway. Side by side, their threads would also hand Python's
    lock to each other at every statement, which costs more than the statement.
    """
    if connection.vendor != "sqlite":
        return view

    @wraps(view)
    def served(*args: Any, **kwargs: Any) -> HttpResponse:
        with _turn:
            return view(*args, **kwargs)

    return served


def cookie_name(pool: Pool) -> str:
    """A person is a different participant in each project."""
    return f"sumlab_person_{pool.project_id}"


def known_person(request: HttpRequest, pool: Pool) -> Participant | None:
    pseudonym = request.get_signed_cookie(cookie_name(pool), None)
    if not pseudonym:
        return None
    return Participant.objects.filter(project=pool.project_id, pseudonym=pseudonym).first()


def idle(request: HttpRequest, enrolment: Enrolment, **context: Any) -> HttpResponse:
    """Show the page for a participant who has no task now.

    If no work is left for them, a recruited person is given their code. If others hold the remaining work,
    the person may wait or finish.
    """
    why = why_idle(enrolment)
    if why == "excluded":
        finishing.give_code(enrolment)
    elif why == "done" or (why == "busy" and "finish" in request.POST):
        finishing.finish(enrolment)
    visit = Visit.objects.filter(enrolment=enrolment).first()
    if visit and visit.finished_at and why != "excluded":
        why = "done"
    shared = {"why": why, "enrolment": enrolment, "visit": visit}
    return render(
        request, "work/idle.html", shared | {"done": answered(enrolment), "complete": COMPLETE} | context
    )


def save_draft(request: HttpRequest, lease: Lease, names: list[str], **extra: Any) -> HttpResponse:
    return drafts.save(request, lease, drafts.DraftFields(names), **extra)
