import logging
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from annotate.errors import Refused
from annotate.formats.files import MAX_BYTES
from annotate.queries.access import member_by_token
from annotate.views.refusals import is_htmx, page_of_form, refusal
from modelsvc.faults import DISK_FULL, disk_is_full

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]

PARTICIPANT_BYTES = 20 * 2**20
POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def content_security_policy(view: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return respond


def limit_uploads(view: View) -> View:
    """Refuses an oversized body by its declared length, before any of it is read."""

    def respond(request: HttpRequest) -> HttpResponse:
        declared = request.headers.get("Content-Length", "")
        if declared.isdecimal() and int(declared) > PARTICIPANT_BYTES:
            token = request.headers.get("Authorization", "").partition(" ")[2]
            limit = PARTICIPANT_BYTES
            if request.user.is_authenticated or member_by_token(token):
                limit = MAX_BYTES
            if int(declared) > limit:
                return refusal(request, f"The limit is {limit // 2**20:,} MB.", 413)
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
        if isinstance(error, OperationalError | InterfaceError) or disk_is_full(error):
            logger.error("%s %s: %s", request.method, request.path, error)
            reason = DISK_FULL if disk_is_full(error) else "The server cannot reach its database."
            return refusal(request, reason, 503, "unavailable.html")
        return None
