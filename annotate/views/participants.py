"""What writers' and raters' views share. A signed personal link is a participant's only credential."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from annotate.actions import work
from annotate.models import Enrolment, Lease, Participant
from annotate.queries.work import answered, why_idle
from annotate.views.base import number

View = Callable[..., HttpResponse]

WRITER_COOKIE = "sumlab_writer"


def personal(kind: str) -> Callable[[View], View]:
    """Turns the link into an enrolment, and a lease id into a lease, which must be that person's own.

    No cookie grants anything here, so there is no request for another site to forge.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def fetch(request: HttpRequest, key: str, lease: int | None = None, **kwargs: Any) -> HttpResponse:
            enrolments = Enrolment.objects.select_related("participant", "pool__study", "pool__campaign")
            enrolment = get_object_or_404(enrolments, key=key, pool__kind=kind)
            if enrolment.revoked:
                return render(request, "work/idle.html", {"why": "revoked"}, status=403)
            if lease is None:
                return view(request, enrolment, **kwargs)
            return view(request, get_object_or_404(enrolment.leases, pk=lease), **kwargs)

        return login_not_required(csrf_exempt(never_cache(fetch)))

    return decorate


def known_writer(request: HttpRequest) -> Participant | None:
    pseudonym = request.get_signed_cookie(WRITER_COOKIE, None)
    return Participant.objects.filter(pseudonym=pseudonym).first() if pseudonym else None


def idle(request: HttpRequest, enrolment: Enrolment, **context: Any) -> HttpResponse:
    shared = {"why": why_idle(enrolment), "enrolment": enrolment, "done": answered(enrolment)}
    return render(request, "work/idle.html", shared | context)


def save_draft(request: HttpRequest, lease: Lease, names: list[str], **extra: Any) -> HttpResponse:
    fields = {
        name: request.POST[name].replace("\r\n", "\n").replace("\0", "")
        for name in names
        if name in request.POST
    }
    saved = work.save_draft(
        lease, number(request.POST.get("number")), number(request.POST.get("revision")), fields
    )
    return JsonResponse({"saved": saved, **extra})
