"""Prolific's studies and submissions, from its API or from its export file. Demographics are never read."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import count
from typing import Any, Self

import httpx
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from annotate.errors import Refused
from annotate.formats.sealing import cipher
from annotate.formats.tables import Source, read_table

ID = re.compile(r"[A-Za-z0-9]{1,64}")
# Reading the certificates takes a tenth of a second, and each participant who enters needs a client.
_tls = cache(httpx.create_ssl_context)
STATUSES = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED", "REJECTED", "RETURNED")
STATUSES += ("TIMED-OUT", "SCREENED OUT", "UNKNOWN")  # type: ignore[assignment]
PRESENT = ("RESERVED", "ACTIVE")
SUBMITTED = ("AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED")
# The person's own doing, unlike a rejection, which is the researcher's decision on pay.
LEFT = ("RETURNED", "TIMED-OUT", "SCREENED OUT")
GONE = (*LEFT, "REJECTED")
CURRENCIES = ("GBP", "USD")
DEFAULT_PAGE_SIZE = 20
REJECTIONS = ("LOW_EFFORT", "FAILED_CHECK", "FAILED_INSTRUCTIONS", "TOO_QUICKLY", "NO_DATA", "OTHER")
COMPLETE = "https://app.prolific.com/submissions/complete?cc="
COLUMNS = {
    "submission": ["Submission id", "session_id"],
    "person": ["Participant id"],
    "status": ["Status"],
    "code": ["Completion code", "entered_code"],
    "seconds": ["Time taken"],
}


class Declined(Refused):
    """Prolific understood the request, and did not do it."""


class Unanswered(Refused):
    """The request may or may not have taken effect."""


@dataclass(frozen=True)
class Submission:
    id: str
    person: str
    status: str
    code: str = ""
    seconds: int | None = None
    # Only the API's page for one submission gives these.
    studies: tuple[str, ...] = ()
    bonuses: int | None = None


@dataclass(frozen=True)
class Study:
    status: str
    # In cents or pence. This and the next two are empty where Prolific does not say.
    reward: int | None
    currency: str
    codes: tuple[str, ...]


def read_export(path: Source) -> Iterator[Submission]:
    for row in read_table(path, COLUMNS, ["submission", "person", "status"]):
        if not (status := _status(row.name("status"))):
            raise row.error(f"'status' is {row.name('status')!r}. Prolific's are: {', '.join(STATUSES)}.")
        seconds = max(0, round(row.decimal("seconds"))) if row.name("seconds", required=False) else None
        yield Submission(
            row.name("submission", 64),
            row.name("person", 64),
            status,
            row.name("code", required=False),
            seconds,
        )


def _status(text: str) -> str:
    return next((s for s in STATUSES if re.sub(r"[\W_]", "", text.upper()) == re.sub(r"\W", "", s)), "")


def _cipher() -> Fernet:
    return cipher("prolific", "token")


def seal(token: str) -> str:
    return _cipher().encrypt(token.encode()).decode()


class Prolific:
    """No request is ever repeated here. The caller knows which are safe to repeat."""

    def __init__(self, sealed_token: str) -> None:
        try:
            headers = {"Authorization": f"Token {_cipher().decrypt(sealed_token).decode()}"}
        except InvalidToken:
            raise Declined("The project's Prolific token cannot be read. Enter it again.") from None
        self.client = httpx.Client(
            base_url=settings.PROLIFIC_URL, headers=headers, timeout=settings.PROLIFIC_SECONDS, verify=_tls()
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def check_token(self) -> None:
        self._call("GET", "users/me/")

    def study(self, id: str) -> Study | None:
        row = self._call("GET", f"studies/{id}/", or_else={}) if ID.fullmatch(id) else {}
        if not row:
            return None
        reward = None if row.get("reward") is None else round(row["reward"])
        codes = tuple(each["code"] for each in row.get("completion_codes") or () if each.get("code"))
        return Study(row.get("status", ""), reward, self._currency(row), codes)

    def _currency(self, study: Mapping[str, Any]) -> str:
        """A study pays in the currency of the workspace that holds its project."""
        if study.get("currency_code"):
            return study["currency_code"]
        if not study.get("project"):
            return ""
        try:
            workspace = self._call("GET", f"projects/{study['project']}/").get("workspace")
            balance = self._call("GET", f"workspaces/{workspace}/balance/") if workspace else {}
        except Declined:  # Not every member of a workspace may see its balance.
            return ""
        return balance.get("currency_code", "")

    def submissions(self, study: str) -> Iterator[Submission]:
        """A page may hold fewer rows than were asked for, so the last is one shorter than those before it.

        Only after a full last page, with no count given, is a page past the end asked for.
        """
        seen: set[str] = set()
        full_page = DEFAULT_PAGE_SIZE
        for page in count(1):
            reply = self._call(
                "GET",
                "submissions/",
                params={"study": study, "page": page, "page_size": 100},
                or_else={"results": []} if page > 1 else None,
            )
            rows = reply["results"]
            new = [row for row in rows if row["id"] not in seen]
            seen.update(row["id"] for row in new)
            yield from (_submission(row, "participant_id", "study_code") for row in new)
            total = (reply.get("meta") or {}).get("count")
            if not new or len(rows) < full_page or len(seen) == total:
                return
            full_page = len(rows)

    def submission(self, id: str) -> Submission | None:
        row = self._call("GET", f"submissions/{id}/", or_else={}) if ID.fullmatch(id) else {}
        return _submission(row, "participant", "entered_code") if row else None

    def transition(self, id: str, body: Mapping[str, str]) -> None:
        self._call("POST", f"submissions/{id}/transition/", json=body)

    def prepare_bonuses(self, study: str, amounts: Mapping[str, int]) -> str:
        """Pays nothing. `amounts` are in cents, which Prolific takes as pounds or dollars and gives back."""
        lines = "\n".join(f"{id},{Decimal(cents) / 100:.2f}" for id, cents in amounts.items())
        made = self._call(
            "POST", "submissions/bonus-payments/", json={"study_id": study, "csv_bonuses": lines}
        )
        if made.get("amount") != sum(amounts.values()):
            raise Declined(
                f"Prolific made it {made.get('amount')} cents, not {sum(amounts.values())}. Nothing was paid."
            )
        return made["id"]

    def pay(self, batch: str) -> None:
        """A repeat pays again."""
        self._call("POST", f"bulk-bonus-payments/{batch}/pay/")

    def _call(self, method: str, path: str, or_else: Any = None, **options: Any) -> Any:
        """`or_else` is the answer where there is no such thing, which Prolific may give as 400 or 404."""
        try:
            reply = self.client.request(method, path, **options)
        except httpx.HTTPError as error:
            raise Unanswered(f"Prolific did not answer ({type(error).__name__}).") from None
        if reply.status_code in (400, 404) and or_else is not None:
            return or_else
        if reply.status_code == 401:
            raise Declined("Prolific does not accept the project's token. Enter it again.")
        if reply.is_client_error and reply.status_code not in (408, 429):
            raise Declined(f"Prolific refused ({reply.status_code}): {reply.text[:300]}")
        if not reply.is_success:
            raise Unanswered(f"Prolific is busy or down ({reply.status_code}).")
        return reply.json() if "json" in reply.headers.get("Content-Type", "") and reply.content else {}


def _submission(row: Mapping[str, Any], person: str, code: str) -> Submission:
    studies = tuple(filter(None, (row.get("study_id"), row.get("parent_study_id"))))
    bonuses = round(sum(row["bonus_payments"])) if studies and "bonus_payments" in row else None
    seconds = None if row.get("time_taken") is None else max(0, round(row["time_taken"]))
    status = _status(row["status"]) or "UNKNOWN"
    return Submission(row["id"], row[person], status, (row.get(code) or "")[:200], seconds, studies, bonuses)
