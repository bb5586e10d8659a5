"""The compiled catalogues: ours, and those in SUMLAB_HOME. Each process reads them once."""

import gettext
from functools import cache
from pathlib import Path

from django.conf import settings
from django.conf.locale import LANG_INFO
from django.utils.html import json_script
from django.utils.safestring import SafeString

from annotate.languages.wording import SCRIPT
from ctrlsum.text import language_name

ENGLISH = "en"
BUILT_IN_FOLDER = Path(__file__).resolve().parents[1] / "locale"
# Plural rules repeat with every hundred after the first, so a script needs the forms of only these counts.
_COUNTS = range(200)


def source_path(folder: Path, code: str) -> Path:
    """The file that a translator edits."""
    return folder / code / "LC_MESSAGES" / "django.po"


def compiled_path(folder: Path, code: str) -> Path:
    return source_path(folder, code).with_suffix(".mo")


def _folders() -> list[Path]:
    """A later folder's translations replace an earlier one's, as they do in Django."""
    return [BUILT_IN_FOLDER, *map(Path, reversed(settings.LOCALE_PATHS))]


@cache
def offered() -> dict[str, str]:
    """The languages that pages can be shown in, each with the name that it has for itself."""
    found = {path.parts[-3] for folder in _folders() for path in folder.glob("??/LC_MESSAGES/django.mo")}
    return {code: _own_name(code) for code in [ENGLISH, *sorted(found - {ENGLISH})]}


def _own_name(code: str) -> str:
    name = str(LANG_INFO.get(code, {}).get("name_local") or language_name(code))
    return name[:1].upper() + name[1:]


@cache
def for_scripts(code: str) -> SafeString:
    """The element from which `translate.js` reads its messages. It is data, so no browser runs it."""
    from babel.messages.mofile import read_mo

    messages: dict[str, list[str]] = {}
    plural_rule = "n != 1"
    for path in (compiled_path(folder, code) for folder in _folders()):
        if not path.exists():
            continue
        with path.open("rb") as file:
            catalogue = read_mo(file)
        plural_rule = catalogue.plural_expr
        for message in catalogue:
            if message.context in (SCRIPT, SCRIPT.encode()):
                messages[forms_of(message.id)[0]] = forms_of(message.string)
    form_for = gettext.c2py(plural_rule)
    plurals = "".join(str(form_for(count)) for count in _COUNTS)
    return json_script({"messages": messages, "plurals": plurals}, "translations")


def forms_of(text: str | list[str] | tuple[str, ...] | None) -> list[str]:
    """A message or its translation as a list, which is longer than one only if it has plurals."""
    if text is None or isinstance(text, str):
        return [text or ""]
    return list(text)
