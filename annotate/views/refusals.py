"""Saying why a request was not carried out, as a page or, to htmx, as a sentence that forms.js places."""

from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext
from django.views import defaults


def is_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def refusal(request: HttpRequest, reason: str, status: int, template: str = "refused.html") -> HttpResponse:
    if is_htmx(request):
        return HttpResponse(reason, "text/plain; charset=utf-8", status)
    return render(request, template, {"reason": reason}, status=status)


def form_too_large(request: HttpRequest) -> HttpResponse:
    reason = gettext("This form holds too much text. A form may have %(size)s MB, apart from its files.")
    return refusal(request, reason % {"size": settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20}, 413)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django finds some forms too large only while it reads them."""
    if isinstance(exception, RequestDataTooBig | TooManyFieldsSent):
        return form_too_large(request)
    return defaults.bad_request(request, exception)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """`reason` is Django's own description of the check that failed."""
    if reason.startswith(("Origin", "Referer")):
        cause = gettext(
            "The form came from an address that this site does not know as its own. "
            "If the site is behind a proxy or a tunnel, its administrator must set SUMLAB_URL."
        )
    elif settings.CSRF_COOKIE_NAME not in request.COOKIES:
        cause = gettext("Your browser did not send this site’s cookie. Allow cookies, then reload the page.")
    else:
        cause = gettext(
            "The form is out of date, which happens when you sign in again after opening it. "
            "Copy what you typed, then reload its page."
        )
    return refusal(request, cause, 403, "403_csrf.html")


def page_of_form(request: HttpRequest) -> str:
    """The page that a form was sent from. Some forms post to an address that has no page."""
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return request.get_full_path()
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl()
