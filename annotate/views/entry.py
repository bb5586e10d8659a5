"""The shared link by which strangers enter a campaign or a recruited study."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache

from annotate.actions import crowd
from annotate.config.privacy import client_address
from annotate.errors import Refused
from annotate.formats.prolific import Declined, Unanswered
from annotate.forms.crowd import ConsentForm, shown_consent
from annotate.languages import active
from annotate.models import Enrolment, Pool, Recruitment, Visit
from annotate.queries.crowd import must_be_asked, terms_version
from annotate.queries.languages import corpus_language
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
            reason = gettext("Too many people are arriving from your network at once.")
            return render(request, "unavailable.html", {"reason": reason}, status=429)
    pool = get_object_or_404(Pool, key=key)
    active.activate(request, corpus_language(pool))
    recruitment = Recruitment.objects.filter(pool=pool).first()
    if not recruitment and pool.kind != Pool.Kind.WRITING:
        raise Http404
    person = known_person(request, pool)
    visit = Visit(recruitment=recruitment) if recruitment else None
    if recruitment and recruitment.prolific_study:
        try:
            visit = crowd.verify(
                recruitment, *(request.GET.get(name, "").replace("\0", "") for name in PARAMETERS)
            )
        except (Declined, Unanswered):
            return render(request, "work/idle.html", {"why": "unverified"}, status=503)
        except Refused as error:
            if isinstance(error, crowd.NoSubmission) and _may_be_preview(request, recruitment):
                return _consent_page(
                    request, pool, recruitment, _consent_form(request, recruitment), preview=True
                )
            return render(request, "refused.html", {"reason": error}, status=403)
        known = visit.enrolment
    else:
        known = pool.enrolments.filter(participant=person).first() if person else None
    if known:
        return redirect(known)
    if pool.state != Pool.State.OPEN:
        return render(request, "work/idle.html", {"why": pool.state, "visit": visit})
    form = _consent_form(request, recruitment) if recruitment else None
    if request.method != "POST" or (form and not form.is_valid()):
        return _consent_page(request, pool, recruitment, form)
    enrolment = crowd.enter(pool, person, visit, not form or form.qualified)
    response = redirect(enrolment)
    options: dict[str, Any] = {"httponly": True, "samesite": "Lax", "secure": settings.SESSION_COOKIE_SECURE}
    response.set_signed_cookie(cookie_name(pool), enrolment.participant.pseudonym, max_age=YEAR, **options)
    return response


def ask_consent(request: HttpRequest, enrolment: Enrolment) -> HttpResponse | None:
    """Return the page that asks for consent or offers a second try to qualify, or None if neither is due.

    The page posts back to its own address. When there is nothing to ask, this runs one SQL statement.
    """
    if not must_be_asked(enrolment):
        return None
    recruitment = Recruitment.objects.get(pool=enrolment.pool_id)
    second_try = recruitment.visits.filter(enrolment=enrolment).exists()
    # Whoever had a place before the terms were set is not tested for it now.
    form = _consent_form(request, recruitment, with_questions=second_try)
    if not form.is_valid():
        context = {"second_try": second_try, "joined_earlier": not second_try}
        return _consent_page(request, enrolment.pool, recruitment, form, **context)
    if second_try:
        crowd.try_again(enrolment, form.qualified)
    else:
        crowd.consent(recruitment, enrolment)
    return redirect(enrolment)


def _may_be_preview(request: HttpRequest, recruitment: Recruitment) -> bool:
    """Whether this may be a researcher's preview.

    Prolific's preview has the study's id but no real submission, and a pasted link still has the placeholder.
    """
    study = request.GET.get("STUDY_ID")
    return request.method == "GET" and study in (recruitment.prolific_study, "{{%STUDY_ID%}}")


def _consent_form(request: HttpRequest, recruitment: Recruitment, with_questions: bool = True) -> ConsentForm:
    qualification = recruitment.qualification if with_questions else ""
    return ConsentForm.of(request, qualification=qualification, version=terms_version(recruitment))


def _consent_page(
    request: HttpRequest,
    pool: Pool,
    recruitment: Recruitment | None,
    form: ConsentForm | None,
    **context: bool,
) -> HttpResponse:
    consent = shown_consent(recruitment.consent) if recruitment else ""
    shared = {"pool": pool, "recruitment": recruitment, "form": form, "consent": consent}
    return render(request, "work/join.html", shared | context)
