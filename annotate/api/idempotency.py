"""Makes a POST with an Idempotency-Key header act only once, in the same way as a form."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from annotate.actions.repeats import KeyReused, Reply, Sending
from annotate.queries.access import member_by_token
from annotate.views.once import form_contents

HEADER = "Idempotency-Key"
MAX_KEY = 255
UNFINISHED = (
    "The first request with this key is still being handled, or was cut short after storing something."
)


def idempotent(operation: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(operation)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST" or HEADER not in request.headers:
            return operation(request, *args, **kwargs)
        member = member_by_token(request.headers.get("Authorization", "").partition(" ")[2])
        if member is None:  # The operation answers with a 401.
            return operation(request, *args, **kwargs)
        key = request.headers[HEADER]
        if not 1 <= len(key) <= MAX_KEY:
            return JsonResponse({"detail": f"An {HEADER} has 1 to {MAX_KEY} characters."}, status=400)
        sending = Sending(f"api {member.pk} {key}", _contents(request))
        try:
            if first := sending.claim():
                return _repeat(first)
        except KeyReused as error:
            return JsonResponse({"detail": str(error)}, status=422)
        try:
            with sending.watching():
                response = operation(request, *args, **kwargs)
        except Exception:
            sending.end_without_reply()
            raise
        if response.status_code < 400:
            headers = {"Content-Type": response["Content-Type"]}
            sending.keep(Reply(response.status_code, headers, response.content))
        else:
            sending.end_without_reply()
        return response

    return guarded


def _contents(request: HttpRequest) -> str:
    if request.content_type == "multipart/form-data":
        return form_contents(request)
    return f"{request.get_full_path()} {request.body.hex()}"


def _repeat(first: Reply) -> HttpResponse:
    if not first.status:
        return JsonResponse({"detail": UNFINISHED}, status=409)
    headers = first.headers | {"Idempotent-Replayed": "true"}
    return HttpResponse(first.body, status=first.status, headers=headers)
