"""Files that belong together line by line: `test.source`, `test.target` and a model's `test.hypo`."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from annotate.formats.files import BadFile
from annotate.formats.mapped import Mapped, Source

SOURCES = (".source", ".src")
TARGETS = (".target", ".tgt", ".ref", ".gold")
OUTPUTS = (".hypo", ".hyp", ".pred", ".candidate", ".decoded")
ENDINGS = (*SOURCES, *TARGETS, *OUTPUTS)
SPLITS = ("train", "val", "valid", "validation", "dev", "test")


def aligned(path: Source, member: Path | None = None) -> Iterator[tuple[int, dict[str, str]]]:
    """A row for each line of a file, or of a folder's `member`, and of its partners.

    A name such as "val" is the split.
    """
    source = Mapped.of(path)
    path = member or source.path
    files = _partners(path)
    for column, file in files.items():
        source.notes.layout[f"Each line of {file.name}"] = column
    shared = {}
    if (stem := _name(path).stem.partition(".")[0]).lower() in SPLITS:
        shared["split"] = stem
    if "prediction" in files and path != source.path and not source.decides("system"):
        shared["system"] = _name(path).stem
    for number, lines in enumerate(zip_longest(*(source.lines(file, "\n") for file in files.values())), 1):
        cells = {column: (line or "").rstrip("\r\n") for column, line in zip(files, lines, strict=True)}
        if not any(cell.strip() for cell in cells.values()):
            continue
        if None in lines:
            names = " and ".join(file.name for file in files.values())
            raise BadFile(path.name, f"{names} have different numbers of lines.", number)
        yield number, cells | shared


def aligned_in(folder: Path) -> list[Path]:
    """One file for each set in a folder: every file of outputs, or else one of each pair."""
    files = sorted(file for file in folder.iterdir() if _name(file).suffix.lower() in ENDINGS)
    outputs = [file for file in files if _name(file).suffix.lower() in OUTPUTS]
    return outputs or list({_name(file).stem: file for file in files}.values())


def _partners(path: Path) -> dict[str, Path]:
    stem = _name(path).stem
    is_output = _name(path).suffix.lower() in OUTPUTS
    # The outputs `test.bart.hypo` belong with `test.source`.
    stems = [stem, stem.partition(".")[0]] if is_output else [stem]
    found = {"article": _beside(path, stems, SOURCES), "reference": _beside(path, stems, TARGETS)}
    files = {column: file for column, file in found.items() if file}
    if is_output and not files:
        raise BadFile(path.name, f"it needs {stems[-1]}.source or {stems[-1]}.target beside it.")
    if not is_output and len(files) < 2:
        raise BadFile(path.name, f"{stem}.source and {stem}.target are needed together.")
    return files | {"prediction": path} if is_output else files


def _beside(path: Path, stems: Sequence[str], endings: Sequence[str]) -> Path | None:
    names = (stem + ending + packed for stem in stems for ending in endings for packed in ("", ".gz"))
    return next((path.with_name(name) for name in names if path.with_name(name).is_file()), None)


def _name(path: Path) -> Path:
    return Path(path.name.removesuffix(".gz"))
