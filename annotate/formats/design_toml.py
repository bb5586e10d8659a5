"""What the design files of studies and of campaigns share: readable TOML, and plain messages about it."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from annotate.errors import Refused
from annotate.formats.files import MAX_PROBLEMS


def text_field(longest: int, shortest: int = 0) -> Any:
    # PostgreSQL cannot store the null character.
    return Field(min_length=shortest, max_length=longest, pattern=r"^[^\x00]*$")


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def one_a_line(entries: list[Any]) -> Any:
    array = tomlkit.array()
    for entry in entries:
        array.add_line(inline(entry))
    array.add_line(indent="")
    return array


def inline(value: Any) -> Any:
    """Keep a table inside a list on the list's own line."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: inline(each) for key, each in value.items() if each is not None})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(inline(each) for each in value)
        return array
    return value


def prose(value: Any) -> Any:
    """A text of several lines is written as such, unless TOML would read its line breaks differently."""
    if isinstance(value, str) and "\n" in value and "\r" not in value and not value.startswith("\n"):
        return tomlkit.string(value, multiline=True)
    return value


def load(text: str, longest: int) -> dict[str, Any]:
    if len(text) > longest:
        raise Refused(f"A design file can have at most {longest:,} characters.")
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except ValueError as error:
        raise Refused(f"It is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise Refused("Its lists or tables are nested too deeply.") from error


def problems(error: ValidationError, tables: Sequence[type[Table]]) -> str:
    """A line for each of the first few. `tables` has every key that such a file can hold."""
    known = {name for table in tables for name in table.model_fields}
    return "\n".join(_problem(each, known) for each in error.errors()[:MAX_PROBLEMS])


def _problem(error: ErrorDetails, known: set[str]) -> str:
    """Such as "screens 2, criteria 1, question: This key is missing."."""
    place = "".join(f" {part + 1}" if isinstance(part, int) else f", {part}" for part in error["loc"][:8])
    cause = f"{error['msg']}."
    if error["type"] == "missing":
        cause = "This key is missing."
    elif error["type"] == "string_pattern_mismatch":
        cause = "A text cannot hold the null character."
    elif error["type"] == "model_type":
        cause = "This must be a table."
    elif error["type"] == "extra_forbidden":
        key = str(error["loc"][-1])
        cause = "There is no such key."
        if key in known:
            cause = "This key belongs elsewhere. A key is part of the nearest [heading] above it."
        elif close := difflib.get_close_matches(key.lower(), known, 1):
            cause += f" Did you mean '{close[0]}'?"
    return f"{place.removeprefix(', ')[:200]}: {cause}"
