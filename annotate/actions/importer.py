"""The one importer: what a table holds, how it is read, and its way in from an upload."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotate.actions.imports import Target, ingest
from annotate.actions.outputs import import_outputs
from annotate.actions.projects import log
from annotate.actions.study_imports import import_study
from annotate.errors import Refused
from annotate.formats import articles, mturk, newts, outputs, ratings
from annotate.formats.sources import HUB
from annotate.formats.tables import Columns, Header, Mapped, Source, first_rows
from annotate.models import Corpus, Import, Project
from annotate.queries.ratings import counted
from modelsvc import artifacts, jobs
from modelsvc.models import Job

# A larger upload is imported by a worker.
INLINE_BYTES = 3 * 2**20


@dataclass(frozen=True)
class Kind:
    label: str
    columns: Columns


KINDS = {
    "articles": Kind("Articles", articles.COLUMNS),
    "newts": Kind("NEWTS rows: an article, two topics, two summaries", newts.COLUMNS),
    "outputs": Kind("Systems' outputs", outputs.COLUMNS),
    "ratings": Kind("Ratings from a finished study", ratings.STUDY_COLUMNS),
    "mturk-summaries": Kind("Mechanical Turk: written summaries", mturk.COLUMNS),
    "mturk-ratings": Kind("Mechanical Turk: ratings", mturk.COLUMNS),
}


@dataclass(frozen=True)
class Preview:
    kind: str
    names: list[str]
    rows: list[list[str]]
    # For each of our columns, the file's that is recognised as it.
    found: dict[str, str]


def preview(source: Source, kind: str = "", default: str = "articles", count: int = 5) -> Preview:
    """With no `kind`, a NEWTS or Mechanical Turk file is known by its columns, and any other is `default`."""
    wanted = {name: aliases for each in KINDS.values() for name, aliases in each.columns.items()}
    rows = first_rows(source, wanted | newts.COLUMNS, count)
    paired = rows[0].cells.keys() & set(newts.PAIRED) if default == "articles" else set()
    if not kind and mturk.is_batch(rows[0]) and "tid1" not in paired:
        kind = "mturk-ratings" if mturk.shown_summaries(rows[0]) else "mturk-summaries"
    elif not kind and paired:
        kind = "newts"
    kind, names = kind or default, list(islice(rows[0].whole_row, 256))
    places = Header("", KINDS[kind].columns, ()).match(names)
    cells = [[str(row.whole_row.get(name) or "")[:200] for name in names] for row in rows]
    return Preview(kind, names, cells, {ours: names[place] for ours, place in places.items()})


def import_table(source: Mapped, kind: str, target: Target, user: User | None = None) -> tuple[Corpus, str]:
    """Returns the corpus, and a sentence on what was done."""
    kind = kind or preview(source, count=1).kind
    if unknown := (source.columns.keys() | source.constants.keys()) - KINDS[kind].columns.keys():
        raise Refused(
            f"There is no column '{min(unknown)}' to fill. Choose from: {', '.join(KINDS[kind].columns)}."
        )
    if kind.endswith("ratings"):
        read = mturk.read_rated if kind == "mturk-ratings" else ratings.read_study
        study = import_study(source, target, Path(source.name).stem[:100], read=read)
        criteria = ", ".join(criterion.name for criterion in study.design.criteria)
        corpus, said = study.corpus, f"“{study.name}” has {counted(study).count():,} ratings of: {criteria}."
    elif kind in ("articles", "newts"):
        report = ingest(source, target, newts=kind == "newts")
        corpus, said = report.corpus, str(report)
    else:
        report = import_outputs(
            source, target, mturk.read_written if kind != "outputs" else outputs.read_outputs
        )
        corpus, said = report.corpus, str(report)
    log(corpus.project_id, user, "imported", f"{source.name}: {said}")
    return corpus, said


def require_unused_name(project: Project, name: str) -> None:
    """For a new corpus. One that a job is still importing holds its name too."""
    importing = project.imports.filter(corpus_name__iexact=name, job__state__in=Job.ACTIVE)
    if project.corpora.filter(name__iexact=name).exists() or importing.exists():
        raise Refused(
            f"This project already has a corpus named “{name}”. "
            "Choose another name, or add the file on that corpus’s Articles page."
        )


def receive(
    project: Project,
    user: User,
    corpus_name: str,
    files: Sequence[tuple[str, IO[bytes]]],
    dataset: str = "",
    *,
    starts_corpus: bool = False,
) -> Import:
    """Keep one table, or the files of one folder, or else a Hugging Face dataset's name."""
    names = [
        Path(name).name.encode()[-200:].decode(errors="ignore").lstrip(".") or "file" for name, _ in files
    ]
    if len(names) > 1 and not all(
        name.removesuffix(".gz").endswith((".story", ".source", ".target")) for name in names
    ):
        raise Refused("Choose one table, or a .source file with its .target, or .story files.")

    def fill(folder: Path) -> dict[str, Any]:
        (folder / "upload").mkdir()
        for name, (_, file) in zip(names, files, strict=True):
            with (folder / "upload" / name).open("wb") as copy:
                shutil.copyfileobj(file, copy)
        return {"bytes": sum(each.stat().st_size for each in (folder / "upload").iterdir())}

    upload = artifacts.write("upload", fill) if files else None
    source = HUB + dataset if not files else names[0] if len(names) == 1 else ""
    with transaction.atomic():
        if upload:
            upload.save()
        return project.imports.create(
            user=user, corpus_name=corpus_name, upload=upload, source=source, starts_corpus=starts_corpus
        )


def source_of(record: Import) -> Mapped:
    if not record.upload and not record.source.startswith(HUB):
        raise Refused("This upload has been imported or cleared away. Upload the file again.")
    path = (
        artifacts.folder(record.upload) / "upload" / record.source if record.upload else Path(record.source)
    )
    return Mapped(path, record.columns, record.constants)


def start(
    record: Import, kind: str, columns: Mapping[str, str], constants: Mapping[str, str], *, wait: bool = True
) -> None:
    """With `wait`, a small file is imported at once. Otherwise a job does it."""
    if record.starts_corpus:  # The name may have been taken since the upload.
        require_unused_name(record.project, record.corpus_name)
    record.kind, record.columns, record.constants = kind, columns, constants
    record.save(update_fields=["kind", "columns", "constants"])
    small = record.upload and record.upload.manifest["bytes"] < INLINE_BYTES
    if wait and small and not record.source.endswith((".gz", ".zip", ".parquet", ".xlsx")):
        return carry_out(record, lambda done, total: None)
    with transaction.atomic():
        title = f"Import {record.source or 'the files'}"
        record.job = jobs.enqueue("import", title=title, scope=record.project.scope, pk=record.pk)
        record.save(update_fields=["job"])
    return None


def carry_out(record: Import, progress: Callable[[int, int], None], commit: Any = transaction.atomic) -> None:
    """A repeat adds nothing, so it is safe to run this again."""
    target = Target(record.corpus_name, record.project, progress, commit)
    record.corpus, record.report = import_table(source_of(record), record.kind, target, record.user)
    with transaction.atomic():
        record.save(update_fields=["corpus", "report"])
        if record.upload:
            artifacts.delete(record.upload)


def clear_away() -> None:
    """For the sweeper: uploads that nobody has imported within a week."""
    old = Import.objects.filter(created_at__lt=timezone.now() - timedelta(days=7)).exclude(
        job__state__in=Job.ACTIVE
    )
    for record in old.filter(upload__isnull=False):
        if record.upload:
            artifacts.delete(record.upload)
