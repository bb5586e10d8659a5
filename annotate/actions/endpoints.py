"""Adding, changing and trying endpoints. Only the site's administrator, or the command line, may."""

import re
from typing import Any

from django.db import IntegrityError, transaction

from annotate.errors import Refused
from annotate.formats.sealing import cipher
from annotate.models import ChatReply, Endpoint
from annotate.queries.chat import connection_to
from ctrlsum import chat
from ctrlsum.chat.server import Server
from ctrlsum.stats.wording import count

# The lowest and highest value of each limit.
LIMITS = {"parallel": (1, 32), "per_minute": (0, 100_000), "timeout": (1, 3600), "most_tokens": (1, 10**10)}
MAX_KEY = 4000
MAX_OFFERED = 500


def add(name: str, url: str, key: str = "", **choices: Any) -> Endpoint:
    if not re.fullmatch(r"\w[\w.-]{0,49}", name):
        raise Refused("An endpoint's name is up to 50 letters, digits, dots and hyphens, with no spaces.")
    if len(url) > 300 or not url.isprintable() or " " in url:
        raise Refused("An endpoint's address has up to 300 characters, and no spaces.")
    endpoint = Endpoint(name=name, url=_checked(url, key).url)
    try:
        with transaction.atomic():
            if Endpoint.objects.filter(name__iexact=name).exists():
                raise IntegrityError
            change(endpoint, key, **choices)
    except IntegrityError:
        raise Refused(f"There is already an endpoint named “{name}”.") from None
    return endpoint


def change(endpoint: Endpoint, key: str | None, **choices: Any) -> None:
    """With a key of None, it keeps the one that it has."""
    for name, value in choices.items():
        if name in LIMITS and not LIMITS[name][0] <= value <= LIMITS[name][1]:
            raise Refused(f"'{name}' is from {LIMITS[name][0]} to {LIMITS[name][1]:,}, and not {value:,}.")
        setattr(endpoint, name, value)
    if key is not None:
        _checked(endpoint.url, key)
        endpoint.sealed_key = cipher("endpoint", "key").encrypt(key.encode()).decode() if key else ""
    endpoint.save()


def _checked(url: str, key: str) -> chat.Endpoint:
    if len(key) > MAX_KEY:
        raise Refused(f"A key has at most {MAX_KEY:,} characters.")
    try:
        return chat.Endpoint(url, key)
    except ValueError as error:
        raise Refused(str(error)) from None


def try_out(endpoint: Endpoint) -> str:
    """Ask for its list of models, which costs nothing, and say how that went. Raises `Refused`."""
    try:
        offered = Server(connection_to(endpoint)).models()
    except chat.ChatError as error:
        raise Refused(f"“{endpoint.name}” did not list its models. {error}") from None
    names = [name for name in offered if name.isprintable() and len(name) <= 200][:MAX_OFFERED]
    Endpoint.objects.filter(pk=endpoint.pk).update(offered=names)
    return f"“{endpoint.name}” answers, and offers {count(len(offered), 'model')}."


def remove(endpoint: Endpoint) -> None:
    """Its key goes with it. Its replies stay, and are used again if the same address is added."""
    endpoint.delete()


def forget_replies() -> int:
    return ChatReply.objects.all().delete()[0]
