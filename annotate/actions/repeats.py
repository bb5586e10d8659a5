"""Letting a request act once, however often and in however many processes it arrives.

The first sending inserts a row with a unique key, and keeps its reply there. The others wait for that reply.
No transaction is held open around the view, so a slow view does not hold SQLite's write lock.
"""

import base64
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.db import IntegrityError, connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotate.errors import Refused
from annotate.models import HandledRequest

# How long a repeat waits for the first sending to end.
WAIT_SECONDS = 15.0
# Longer than a session lasts. Signing in again makes every older form unusable.
KEPT_DAYS = 30


class KeyReused(Refused):
    """The key belongs to a request with other contents."""


@dataclass(frozen=True)
class Reply:
    """The stored reply for a repeat. Status 0 means that the first sending stored rows but left no reply."""

    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    notice: str = ""


class Sending:
    """One arrival of a request. `identity` is the same for its repeats, and is never stored."""

    def __init__(self, identity: str, contents: str) -> None:
        self.key = _hash("key", identity).hex()
        self.contents = _hash("contents", identity + contents).hex()
        self.cipher = Fernet(base64.urlsafe_b64encode(_hash("reply", identity)))
        self.row = HandledRequest.objects.none()

    def claim(self) -> Reply | None:
        """Return None if this sending should act. Otherwise return the reply of the sending that did."""
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            first = HandledRequest.objects.filter(key=self.key).first()
            if first is None:
                if self._insert():
                    return None
            elif first.contents != self.contents:
                raise KeyReused("This Idempotency-Key was used for a different request. Use a new key.")
            elif first.reply:
                return self._decrypt(first.reply)
            elif time.monotonic() < deadline:
                time.sleep(0.05)
            elif first.has_created:
                return Reply()
            else:
                # Its process may have died. If it is only slow, `watching` stops it from creating anything.
                HandledRequest.objects.filter(pk=first.pk, has_created=False, reply="").delete()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Set `has_created` when the request inserts a row, in the same transaction as that row."""

        def note_inserts(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
            if sql.lstrip().upper().startswith("INSERT") and not self.row.update(has_created=True):
                raise Refused("This was sent again while it was being handled, and that sending took over.")
            return execute(sql, *arguments)

        with connection.execute_wrapper(note_inserts):
            yield

    def has_created(self) -> bool:
        return self.row.filter(has_created=True).exists()

    def keep(self, reply: Reply) -> None:
        fields = asdict(reply) | {"body": base64.b64encode(reply.body).decode()}
        self.row.update(reply=self.cipher.encrypt(json.dumps(fields).encode()).decode())

    def release(self) -> None:
        """Let the same request be sent again."""
        self.row.delete()

    def end_without_reply(self) -> None:
        """End a request that was refused or failed. It may be sent again only if it created nothing."""
        if self.has_created():
            self.keep(Reply())
        else:
            self.release()

    def _insert(self) -> bool:
        try:
            with transaction.atomic():
                inserted = HandledRequest.objects.create(key=self.key, contents=self.contents)
        except IntegrityError:
            return False
        self.row = HandledRequest.objects.filter(pk=inserted.pk)
        return True

    def _decrypt(self, stored: str) -> Reply:
        fields = json.loads(self.cipher.decrypt(stored))
        fields["body"] = base64.b64decode(fields["body"])
        return Reply(**fields)


def clear_away() -> None:
    """Delete the records of requests that are too old to be repeated. The sweeper calls this."""
    old = HandledRequest.objects.filter(started_at__lt=timezone.now() - timedelta(days=KEPT_DAYS))
    if old.exists():
        old.delete()


def _hash(purpose: str, text: str) -> bytes:
    return salted_hmac(f"repeats.{purpose}", text, algorithm="sha256").digest()
