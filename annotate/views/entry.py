"""The shared link by which strangers enter a campaign or a recruited study."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotate.actions import crowd
from annotate.config.privacy import client_address
from annotate.errors import Refused
from annotate.formats.prolific import Declined, Unanswered
from annotate.forms.crowd import ConsentForm
from annotate.models import Pool, Recruitment, Visit
from annotate.views.participants import cookie_name, known_person

YEAR = 365 * 24 * 3600
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


@login_not_required
@never_cache
def join(request: HttpRequest, key: str) -> HttpResponse:
    arrivals = f"entries:{client_address(request)}"
    cache.add(arrivals, 0, 60)
    with suppress(ValueError):  # The minute may have ended just now.
        if cache.incr(arrivals) > settings.ENTRY_LIMIT:
            reason = "Too many people are arriving from your network at once."
            return render(request, "unavailable.html", {"reason": reason}, status=429)
    pool = get_object_or_404(Pool, key=key)
    recruitment = Recruitment.objects.filter(pool=pool).first()
    if not recruitment and pool.kind != Pool.Kind.WRITING:
        raise Http404
    person, visit = known_person(request, pool), Visit(recruitment=recruitment) if recruitment else None
    if recruitment and recruitment.prolific_study:
        try:
            visit = crowd.verify(
                recruitment, *(request.GET.get(name, "").replace("\0", "") for name in PARAMETERS)
            )
        except (Declined, Unanswered):
            return render(request, "work/idle.html", {"why": "unverified"}, status=503)
        except Refused as error:
            return render(request, "refused.html", {"reason": error}, status=403)
        known = visit.enrolment
    else:
        known = pool.enrolments.filter(participant=person).first() if person else None
    if known:
        return redirect(known)
    if pool.state != Pool.State.OPEN:
        return render(request, "work/idle.html", {"why": pool.state, "visit": visit})
    form = recruitment and ConsentForm.of(request, qualification=recruitment.qualification)
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "work/join.html", {"pool": pool, "recruitment": recruitment, "form": form})
    enrolment = crowd.enter(pool, person, visit, not form or form.qualified)
    response = redirect(enrolment)
    options: dict[str, Any] = {"httponly": True, "samesite": "Lax", "secure": settings.SESSION_COOKIE_SECURE}
    response.set_signed_cookie(cookie_name(pool), enrolment.participant.pseudonym, max_age=YEAR, **options)
    return response
