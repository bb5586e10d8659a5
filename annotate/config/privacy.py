"""Finding a client's address for rate limits, and keeping secrets out of the logs."""

import logging
import re
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest

_SECRET = re.compile(r"(/(?:join|write|rate|setup|invitation)/|://[^/\s:@]*:(?=[^/\s@]+@))[^/\s@'\"]+")


def client_address(request: HttpRequest) -> str | None:
    """Return the client's address. With `SUMLAB_URL` set, it is the address that the proxy reports."""
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    try:
        return str(
            ip_address(forwarded if settings.PUBLIC_URL and forwarded else request.META["REMOTE_ADDR"])
        )
    except (KeyError, ValueError):
        return None


class Redacting(logging.Formatter):
    """Hides the key of a personal link, and the password in an address."""

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1…", super().format(record))
