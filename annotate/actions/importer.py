"""The one importer: any kind of table into a corpus, from the command line or from an upload."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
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
from annotate.formats import aligned
from annotate.formats.kinds import KINDS, Kind, guess_kind
from annotate.formats.previews import Preview, preview
from annotate.formats.sources import HUB
from annotate.formats.tables import Mapped
from annotate.models import Corpus, Import, Project, Study
from annotate.queries.ratings import counted
from modelsvc import artifacts, jobs
from modelsvc.models import Job

__all__ = ["KINDS", "Kind", "Preview", "import_table", "preview"]

# A larger upload is imported by a worker.
INLINE_BYTES = 3 * 2**20


def import_table(source: Mapped, kind: str, target: Target, user: User | None = None) -> tuple[Corpus, str]:
    """Returns the corpus, and a sentence on what was done. `source.notes` says how the file was read."""
    kind = kind or guess_kind(source)
    source.notes.layout["Read as"] = KINDS[kind].label
    if KINDS[kind].has_scores:
        study = import_study(source, target, Path(source.name).stem[:100])
        corpus, said = study.corpus, describe_study(study)
    elif KINDS[kind].has_outputs:
        report = import_outputs(source, target, KINDS[kind].read)
        corpus, said = report.corpus, str(report)
    else:
        report = ingest(source, target, newts=kind == "newts")
        corpus, said = report.corpus, str(report)
    log(corpus.project_id, user, "imported", f"{source.name}: {said}")
    return corpus, said


def describe_study(study: Study) -> str:
    criteria = ", ".join(criterion.name for criterion in study.design.criteria)
    return f"“{study.name}” has {counted(study).count():,} ratings of: {criteria}."


def name_from_file(file_name: str) -> str:
    """A name for the corpus that a file starts, such as "outputs" for "outputs.csv.gz"."""
    stem = Path(file_name.removesuffix(".gz")).stem
    return "".join(character for character in stem if character.isprintable())[:100].strip() or "Corpus"


def require_unused_name(project: Project, name: str) -> None:
    """For a new corpus. One that a job is still importing holds its name too."""
    importing = project.imports.filter(corpus_name__iexact=name, job__state__in=Job.ACTIVE)
    if project.corpora.filter(name__iexact=name).exists() or importing.exists():
        raise Refused(
            f"This project already has a corpus named “{name}”. "
            "Choose another name, or add the file on that corpus’s Articles or Outputs page."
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
        name.removesuffix(".gz").endswith((".story", *aligned.ENDINGS)) for name in names
    ):
        raise Refused("Choose one table, or a .source file with its .target and .hypo, or .story files.")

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
    return Mapped(path, record.columns, record.constants, **record.overrides)


def start(
    record: Import,
    kind: str,
    columns: Mapping[str, str | Sequence[str]],
    constants: Mapping[str, str],
    *,
    wait: bool = True,
    overrides: Mapping[str, Any] | None = None,
) -> None:
    """With `wait`, a small file is imported at once. Otherwise a job does it."""
    if record.starts_corpus:  # The name may have been taken since the upload.
        require_unused_name(record.project, record.corpus_name)
    record.kind, record.columns, record.constants = kind, columns, constants
    record.overrides = overrides or {}
    source_of(record)  # Refuses a malformed override now, and not in the job.
    record.save(update_fields=["kind", "columns", "constants", "overrides"])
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
    source = source_of(record)
    record.kind = record.kind or guess_kind(source)
    record.corpus, said = import_table(source, record.kind, target, record.user)
    record.report = " ".join([said, *source.notes.cautions])
    with transaction.atomic():
        record.save(update_fields=["kind", "corpus", "report"])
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
