"""A form acts once, even if it is double-clicked, reloaded, or sent again after Back.

Django masks the CSRF token differently on every rendering of a page. So the token, with the fields, tells a
repeat from a second action on a fresh page, and no template has to do anything.
"""

import hashlib
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh

from annotate.actions.repeats import Reply, Sending
from annotate.views.refusals import is_htmx, page_of_form

View = Callable[..., HttpResponseBase]

REPEATED = (
    "You had already sent this form, so it was not carried out a second time. "
    "If you do want it again, open its page afresh."
)
UNFINISHED = (
    "You had already sent this form, and it is either still being handled or was cut short. "
    "Check what it made before you send it again."
)
DOWNLOADED = "You had already asked for that file, so you were given the same one again."
LEAVING_HEADERS = ("Location", "HX-Redirect", "HX-Refresh", "HX-Location")
FILE_HEADERS = ("Content-Type", "Content-Disposition")


def once(view: View) -> View:
    """`access.page` applies this to every route that it makes."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method != "POST" or "csrfmiddlewaretoken" not in request.POST:
            return view(request, *args, **kwargs)
        contents = form_contents(request)
        sending = Sending(f"form {request.user.pk} {contents}", contents)
        if first := sending.claim():
            return _repeat(request, first)
        try:
            with sending.watching():
                response = view(request, *args, **kwargs)
        except Exception:
            sending.end_without_reply()
            raise
        _end(request, sending, response)
        return response

    vars(guarded)["acts_once"] = True
    return guarded


def shown_once(response: HttpResponse, notice: str) -> HttpResponse:
    """Mark a page that holds a new secret. It is not cached, and a repeat is given `notice` in its place."""
    add_never_cache_headers(response)
    vars(response)["repeat_notice"] = notice
    return response


def form_contents(request: HttpRequest) -> str:
    """A hash of the address, the fields and the files. The bytes of the body differ between sendings."""
    files = []
    for name, uploads in sorted(request.FILES.lists()):
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append([name, upload.name, digest.hexdigest()])
    sent = [request.get_full_path(), sorted(request.POST.lists()), files]
    return hashlib.sha256(json.dumps(sent).encode()).hexdigest()


def _end(request: HttpRequest, sending: Sending, response: HttpResponseBase) -> None:
    if leaving := _headers(response, LEAVING_HEADERS):
        sending.keep(Reply(response.status_code, leaving, notice=REPEATED))
    elif response.status_code >= 400:
        sending.end_without_reply()
    elif is_htmx(request) or not sending.has_created():
        # A part of a page that is meant to be sent many times, a form with errors, or a preview.
        sending.release()
    elif isinstance(response, HttpResponse) and response.has_header("Content-Disposition"):
        sending.keep(Reply(200, _headers(response, FILE_HEADERS), response.content, DOWNLOADED))
    else:
        notice = vars(response).get("repeat_notice", REPEATED)
        sending.keep(Reply(302, {"Location": page_of_form(request)}, notice=notice))


def _repeat(request: HttpRequest, first: Reply) -> HttpResponse:
    if first.status:
        messages.info(request, first.notice)
        if "Location" in first.headers:
            return HttpResponseRedirect(first.headers["Location"], status=first.status)
        return HttpResponse(first.body, status=first.status, headers=first.headers)
    messages.warning(request, UNFINISHED)
    if is_htmx(request):
        return HttpResponseClientRefresh()
    return HttpResponseRedirect(page_of_form(request))


def _headers(response: HttpResponseBase, names: tuple[str, ...]) -> dict[str, str]:
    return {name: response[name] for name in names if response.has_header(name)}
