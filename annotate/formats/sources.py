"""Tables that are not a grid of cells: JSON, folders, stories and Hugging Face datasets."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotate.formats.aligned import aligned, aligned_in
from annotate.formats.files import MAX_BYTES, MAX_LINE, BadFile, encoding_of, open_text, require_decoded
from annotate.formats.mapped import Mapped, Source
from annotate.formats.names import key, word_set

HUB = "hf:"
MAX_JSON = 200_000_000
MAX_STORIES = 1_000_000
# A row's number, and its cells by name.
Numbered = tuple[int, dict[str, Any]]
# These show whether an object of objects has a row under each key, or a column.
_USUAL_COLUMNS = word_set("article document text source summary reference prediction output system score")


def json_lines(path: Source) -> Iterator[Numbered]:
    source = Mapped.of(path)
    path = source.path
    for number, line in enumerate(source.lines(), 1):
        if not line.strip() or line.startswith("```"):
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"it is not one JSON object on one line ({getattr(error, 'msg', 'too deep or too long')})."
            )
            if line.lstrip().startswith("["):
                cause += " If the file is one JSON list, end its name in .json."
            raise BadFile(path.name, cause, number) from error
        if not isinstance(record, dict):
            raise BadFile(path.name, "each line must hold one JSON object.", number)
        yield number, record


def json_document(path: Source) -> Iterator[Numbered]:
    """A list of objects, a table in one object, or JSON Lines by another name."""
    source = Mapped.of(path)
    path, encoding = source.path, source.encoding_of(source.path)
    with open_text(path, encoding=encoding) as file:
        text = file.read(MAX_JSON + 1).removeprefix("\ufeff")
    require_decoded(text, path.name, encoding)
    try:
        data = json.loads(text.strip().removeprefix("```json").removesuffix("```"))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        if cause == "Extra data":
            return json_lines(source)
        if len(text) > MAX_JSON:
            raise BadFile(path.name, "a JSON file takes up to 200 MB. Save it as JSON Lines.") from error
        raise BadFile(path.name, f"it is not JSON ({cause}).", getattr(error, "lineno", None)) from error
    if isinstance(data, dict):
        data = _rows_in(data, source)
    if not isinstance(data, list) or not all(isinstance(each, dict) for each in data):
        raise BadFile(path.name, "it must hold a list of objects, one for each row.")
    return enumerate(data, 1)


def _rows_in(data: dict[str, Any], source: Mapped) -> list[Any]:
    """The rows of a table that was saved as one object, in the ways that pandas and scripts do it."""
    parts = list(data.values())
    if _have_same_keys(parts):
        if any(key(name) in _USUAL_COLUMNS for name in parts[0]):
            return [{"id": name, **cells} for name, cells in data.items()]
        if "0" in parts[0] or any(key(name) in _USUAL_COLUMNS for name in data):
            return [{column: cells[row] for column, cells in data.items()} for row in parts[0]]
    if _is_plain_list(data.get("columns")) and _is_plain_list(data.get("data")):
        if not all(isinstance(row, list) and len(row) == len(data["columns"]) for row in data["data"]):
            raise BadFile(source.name, "each row of 'data' must be a list with a cell for each of 'columns'.")
        return [dict(zip(map(str, data["columns"]), row, strict=True)) for row in data["data"]]
    if parts and all(_is_plain_list(part) and len(part) == len(parts[0]) for part in parts):
        source.notes.remark("Each list in the file is read as a column.")
        return [dict(zip(data, row, strict=True)) for row in zip(*parts, strict=True)]
    if isinstance(data.get("data"), dict) or "article" in data:  # One row, which may hold lists of its own.
        return [data]
    lists = [name for name, part in data.items() if isinstance(part, list) and not _is_plain_list(part)]
    if len(lists) > 1:
        raise BadFile(
            source.name, f"'{lists[0]}' and '{lists[1]}' both hold rows. Keep one list in the file."
        )
    if lists:
        return data[lists[0]]
    if len(parts) > 1 and all(map(_is_plain_list, parts)):
        lengths = ", ".join(f"'{name}' has {len(part):,}" for name, part in data.items())
        raise BadFile(source.name, f"its lists differ in length, so they are no table: {lengths[:300]}.")
    return [data]


def _have_same_keys(parts: list[Any]) -> bool:
    return bool(parts) and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts)


def _is_plain_list(part: Any) -> bool:
    """Whether this is a list of cells, and not of objects."""
    return isinstance(part, list) and not (part and isinstance(part[0], dict))


def story(path: Source) -> Iterator[Numbered]:
    source = Mapped.of(path)
    yield 1, _story(source.path.stem, "".join(source.lines()))


def folder(path: Source) -> Iterator[Numbered]:
    """Its CNN/DailyMail `.story` files, and its line-aligned files."""
    source = Mapped.of(path)
    stories = sorted(file for file in source.path.rglob("*.story*") if not file.name.startswith("."))
    for number, file in enumerate(stories, 1):
        yield number, _story(file.name.partition(".story")[0], "".join(source.lines(file)))
    for file in aligned_in(source.path):
        yield from aligned(source, file)


def archive(path: Source) -> Iterator[Numbered]:
    """The `.story` files in a zip, which is never unpacked to disk."""
    source = Mapped.of(path)
    path = source.path
    with zipfile.ZipFile(path) as packed:
        stories = {m.filename: m.file_size for m in packed.infolist() if m.filename.endswith(".story")}
        if (
            len(stories) > MAX_STORIES
            or sum(stories.values()) > MAX_BYTES
            or max(stories.values(), default=0) > MAX_LINE
        ):
            raise BadFile(path.name, "the limits are a million stories, 5 MB for one, and 2 GB unpacked.")
        for number, name in enumerate(sorted(n for n in stories if not Path(n).name.startswith(".")), 1):
            data = packed.read(name)
            encoding = source.encoding or encoding_of(data, name)
            source.note_encoding(encoding)
            yield number, _story(Path(name).stem, data.decode(encoding))


def _story(name: str, text: str) -> dict[str, str]:
    article, *highlights = (part.strip() for part in text.replace("\r\n", "\n").split("@highlight"))
    # The published set has about a hundred stories with highlights alone.
    return {"id": name, "article": article, "reference": "\n".join(highlights)} if article else {}


def hub(path: Source) -> Iterator[Numbered]:
    """`hf:NAME` or `hf:NAME:CONFIG`, with all its splits. The library runs no code from a dataset."""
    source = Mapped.of(path)
    name, _, config = str(source.path).removeprefix(HUB).partition(":")
    try:
        import datasets

        datasets.disable_progress_bars()
        splits = datasets.load_dataset(name, config or None)
    except ImportError as error:
        raise BadFile(name, "reading it needs the optional extra: pip install '.[datasets]'.") from error
    except Exception as error:  # The library and its clients raise many kinds.
        raise BadFile(name, f"it cannot be loaded: {' '.join(str(error).split())[:300]}") from error
    # A dataset with one split may call it "train", whatever it is for.
    rows = (
        ({"split": split} if list(splits) != ["train"] else {}) | row
        for split, part in splits.items()
        for row in part
    )
    return enumerate(rows, 1)
