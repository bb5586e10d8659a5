"""Bringing a translator's catalogue up to date with the marked messages, and compiling it."""

import io
import re
from pathlib import Path

from babel import UnknownLocaleError
from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po, write_po

from annotate.errors import Refused
from annotate.languages.catalogues import compiled_path, forms_of, source_path

# A placeholder, a percent sign that is not doubled, or a tag. A translation must keep each of them.
_FIXED_PART = re.compile(r"%%|%\(\w+\)[sd]|%|<[^<>]*>")


def read(folder: Path, code: str) -> Catalog:
    """A language's catalogue, which is empty if it has no file yet."""
    path = source_path(folder, code)
    try:
        if not path.exists():
            return Catalog(locale=code, project="sumlab", fuzzy=False, header_comment="")
        with path.open("rb") as file:
            return read_po(file, locale=code, abort_invalid=True)
    except (PoFileError, UnknownLocaleError, ValueError) as error:
        raise Refused(f"{path} cannot be read as a catalogue: {error}") from error


def is_translated(message: Message) -> bool:
    return all(forms_of(message.string)) and not message.fuzzy


def untranslated(catalogue: Catalog) -> list[str]:
    return [forms_of(message.id)[0] for message in catalogue if message.id and not is_translated(message)]


def mistranslated(catalogue: Catalog) -> list[str]:
    """The messages whose translation has other placeholders or tags, and so could break a page."""
    found = []
    for message in catalogue:
        if not message.id or not is_translated(message):
            continue
        originals = forms_of(message.id)
        wanted = set().union(*map(_fixed_parts, originals))
        for form in forms_of(message.string):
            # One of a plural's forms may spell out its number, as in "one sentence".
            may_lack = {"%(count)s", "%(count)d"} if message.pluralizable else set()
            if not wanted - may_lack <= _fixed_parts(form) <= wanted:
                found.append(originals[0])
                break
    return found


def _fixed_parts(text: str) -> set[str]:
    return set(_FIXED_PART.findall(text)) - {"%%"}


def compiled(catalogue: Catalog) -> bytes:
    """The file that Django reads. A message with any form missing is left out, and so stays English."""
    finished = Catalog(locale=catalogue.locale_identifier, fuzzy=False)
    finished.mime_headers = catalogue.mime_headers
    for message in catalogue:
        if message.id and is_translated(message):
            finished[message.id] = message
    file = io.BytesIO()
    write_mo(file, finished)
    return file.getvalue()


def update(folder: Path, code: str, marked: Catalog) -> Catalog:
    """Add the new messages to a language's file, set aside those that have gone, and compile it."""
    catalogue = read(folder, code)
    catalogue.update(marked, no_fuzzy_matching=True, update_creation_date=False)
    path = source_path(folder, code)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = io.BytesIO()
    write_po(text, catalogue, width=110, include_lineno=False)
    path.write_bytes(text.getvalue().strip() + b"\n")
    if wrong := mistranslated(catalogue):
        listed = "\n".join(wrong)
        raise Refused(
            f"{path} was not compiled. These must keep the English placeholders and tags:\n{listed}"
        )
    compiled_path(folder, code).write_bytes(compiled(read(folder, code)))
    return catalogue
