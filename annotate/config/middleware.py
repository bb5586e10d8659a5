import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from annotate.errors import Refused
from annotate.formats.files import MAX_BYTES
from annotate.queries.access import member_by_token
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
            limit = (
                MAX_BYTES if request.user.is_authenticated or member_by_token(token) else PARTICIPANT_BYTES
            )
            if int(declared) > limit:
                return render(
                    request, "refused.html", {"reason": f"The limit is {limit // 2**20:,} MB."}, status=413
                )
        return view(request)

    return respond


class RefusalMiddleware(MiddlewareMixin):
    """Shows an action's refusal that no form has caught, and a fault that will pass."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refused):
            return render(request, "refused.html", {"reason": str(error)}, status=400)
        if isinstance(error, OperationalError | InterfaceError) or disk_is_full(error):
            logger.error("%s %s: %s", request.method, request.path, error)
            reason = DISK_FULL if disk_is_full(error) else "The server cannot reach its database."
            return render(request, "unavailable.html", {"reason": reason}, status=503)
        return None
