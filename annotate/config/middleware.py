import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext

from annotate.errors import Refused
from annotate.formats.files import MAX_BYTES
from annotate.languages import active, catalogues
from annotate.languages.wording import grouped
from annotate.queries.access import member_by_token
from annotate.views.refusals import form_too_large, is_htmx, page_of_form, refusal
from ctrlsum.installation import advice_on
from modelsvc.faults import disk_is_full

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]

PARTICIPANT_PATHS = ("/join/", "/write/", "/rate/")
YEAR = 365 * 24 * 3600
PARTICIPANT_BYTES = 20 * 2**20
POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def content_security_policy(view: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return respond


def participants_language(view: View) -> View:
    """Translates a participant's pages, including those for errors that come before or after the view.

    The view chooses again once it knows the corpus. The language never outlasts the request.
    """

    def respond(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PARTICIPANT_PATHS):
            return view(request)
        if request.method == "GET" and "language" in request.GET:
            return _remember_language(request)
        active.activate(request)
        try:
            return view(request)
        finally:
            active.deactivate()

    return respond


def _remember_language(request: HttpRequest) -> HttpResponse:
    """Store the choice that a link of the switch carries, and go back to the same page."""
    query = request.GET.copy()
    code = query.pop("language")[-1]
    response = HttpResponseRedirect(
        escape_uri_path(request.path) + (f"?{query.urlencode()}" if query else "")
    )
    if code in catalogues.offered():
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(active.COOKIE, code, YEAR, secure=secure, httponly=True, samesite="Lax")
    return response


def limit_uploads(view: View) -> View:
    """Refuses an oversized body by its declared length, before any of it is read."""

    def respond(request: HttpRequest) -> HttpResponse:
        declared = request.headers.get("Content-Length", "")
        is_form = request.content_type == "application/x-www-form-urlencoded"
        if is_form and declared.isdecimal() and int(declared) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return form_too_large(request)
        if declared.isdecimal() and int(declared) > PARTICIPANT_BYTES:
            token = request.headers.get("Authorization", "").partition(" ")[2]
            limit = PARTICIPANT_BYTES
            if request.user.is_authenticated or member_by_token(token):
                limit = MAX_BYTES
            if int(declared) > limit:
                reason = gettext("The limit is %(size)s MB.") % {"size": grouped(limit // 2**20)}
                return refusal(request, reason, 413)
        return view(request)

    return respond


class SignInMiddleware(LoginRequiredMiddleware):
    """Says that a form was not stored when its sender turns out to be signed out."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if is_htmx(request):
            # After a redirect, htmx would draw the sign-in page inside a part of this one.
            return refusal(request, "You are no longer signed in.", 401)
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        if request.resolver_match and request.resolver_match.url_name != "sign_out":
            messages.warning(request, "You were signed out, so that form was not stored. Sign in to send it.")
        return redirect_to_login(page_of_form(request))


class RefusalMiddleware(MiddlewareMixin):
    """Shows a page for a refusal that no form caught, for a database outage and for a full disk."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refused):
            return refusal(request, str(error), 400)
        if what_to_install := advice_on(error):
            return refusal(request, what_to_install, 400)
        if isinstance(error, OperationalError | InterfaceError) or disk_is_full(error):
            logger.error("%s %s: %s", request.method, request.path, error)
            reason = gettext("The server cannot reach its database.")
            if disk_is_full(error):
                reason = gettext(
                    "The server's disk is full. Once some space is freed, trying again will work."
                )
            return refusal(request, reason, 503, "unavailable.html")
        return None
