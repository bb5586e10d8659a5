"""The server's side of `draft.js`: reading a save from a request, and telling the page about its draft."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext

from annotate.actions import drafts, work
from annotate.designs.draft import Draft, Edit, Save
from annotate.errors import Refused
from annotate.models import Lease
from annotate.views.base import number

# Twice the longest text that any box takes, because "Keep both" can join two.
MAX_TEXT = 20_001
# Room for a whole record of typing.
MAX_NOTE = 1200


@dataclass(frozen=True)
class DraftFields:
    """The names of a form's fields: those that a person fills in, and the notes that its script adds."""

    names: Sequence[str]
    notes: Sequence[str] = ()


def state(lease: Lease, fields: DraftFields) -> str:
    """What a page's script starts from, as JSON."""
    return json.dumps(_described(drafts.of(lease)) | {"names": fields.names, "notes": fields.notes})


def save(request: HttpRequest, lease: Lease, fields: DraftFields, **extra: Any) -> JsonResponse:
    answer = number(request.POST.get("number"))
    if "window" not in request.POST:
        whole = _texts(request, [*fields.names, *fields.notes])
        saved = work.save_draft(lease, answer, number(request.POST.get("revision")), whole)
        return JsonResponse({"saved": saved, **extra})
    try:
        bases = _bases(request)
        texts = _texts(request, [name for name in fields.names if name in bases])
        if any(len(text) > MAX_TEXT for text in texts.values()):
            raise Refused(gettext("The text is too long. Shorten it."))
        receipt = drafts.save(lease, answer, _save(request, fields, texts, bases))
    except Refused as error:
        return JsonResponse({"saved": False, "problem": str(error)}, status=422)
    outcome = {"saved": receipt.saved, "already_sent": receipt.already_sent}
    return JsonResponse(_described(receipt.draft) | outcome | extra)


def submitted(request: HttpRequest, lease: Lease, fields: DraftFields) -> Save:
    """A submitted form as a save of every field. Without a revision, it is based on the latest."""
    seen = number(request.POST.get("seen"), lease.draft_revision)
    texts = {name: text[:MAX_TEXT] for name, text in _texts(request, fields.names).items()}
    return _save(request, fields, texts, dict.fromkeys(texts, seen) | _bases(request))


def _save(request: HttpRequest, fields: DraftFields, texts: dict[str, str], bases: dict[str, int]) -> Save:
    return Save(
        window=request.POST.get("window", "").replace("\0", "")[:32] or "without a script",
        sequence=number(request.POST.get("sequence")),
        edits={name: Edit(text, bases[name]) for name, text in texts.items()},
        discards=[tuple(pair) for pair in _parsed(request, "discards", list) if isinstance(pair, list)],
        notes={name: text[:MAX_NOTE] for name, text in _texts(request, fields.notes).items()},
    )


def _texts(request: HttpRequest, names: Sequence[str]) -> dict[str, str]:
    given = [name for name in names if name in request.POST]
    return {name: request.POST[name].replace("\r\n", "\n").replace("\0", "") for name in given}


def _bases(request: HttpRequest) -> dict[str, int]:
    return {name: number(str(base)) for name, base in _parsed(request, "bases", dict).items()}


def _parsed(request: HttpRequest, name: str, kind: type) -> Any:
    try:
        value = json.loads(request.POST[name]) if request.POST.get(name) else kind()
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise Refused(gettext("This page sent something that we cannot read. Reload it and try again."))
    return value


def _described(draft: Draft) -> dict[str, Any]:
    kept = [{"name": version.name, "text": version.text, "window": version.window} for version in draft.kept]
    return {"revision": draft.revision, "fields": draft.fields, "kept": kept}
