"""A backup: a zip of every table as JSON Lines, every artifact and the secret key. It suits any database."""

import base64
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.core.files.storage import storages
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from annotate.actions.imports import batches
from annotate.errors import Refused
from annotate.models import Backup
from modelsvc import artifacts, jobs
from modelsvc.models import Artifact

FORMAT = 1
APPS = ("auth", "annotate", "modelsvc")


def write_backup(file: IO[bytes]) -> int:
    """Write a consistent snapshot while the site keeps running, and return the number of rows."""
    count, leaves = 0, MigrationExecutor(connection).loader.graph.leaf_nodes()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        about = {"format": FORMAT, "migrations": [leaf for leaf in leaves if leaf[0] in APPS]}
        archive.writestr("backup.json", json.dumps(about | {"secret_key": settings.SECRET_KEY}))
        with _snapshot():
            for model in _tables(apps):
                with archive.open(f"tables/{model._meta.db_table}.jsonl", "w", force_zip64=True) as out:
                    for row in model._base_manager.order_by("pk").values().iterator(500):
                        out.write(json.dumps(row, default=_as_text).encode() + b"\n")
                        count += 1
            stored = list(Artifact.objects.all())
        for key in (key for artifact in stored for key in artifacts.keys(artifact).values()):
            with (
                storages["artifacts"].open(key) as source,
                archive.open(f"artifacts/{key}", "w", force_zip64=True) as out,
            ):
                out.writelines(source.chunks())
    return count


def _as_text(value: object) -> str:
    """A value that JSON lacks, as the text that its field reads back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def note_backup(path: Path) -> None:
    Backup.objects.create(path=str(path.resolve()))


def restore(archive: zipfile.ZipFile, keep_key: Callable[[str], None] = lambda key: None) -> str:
    """Restore a backup into an empty installation, and return the backup's secret key.

    `keep_key` is given that key before any row is committed, so that the rows are never without it.

    The rows are loaded into the schema that they were saved from, which is then migrated to the current one.
    """
    about, executor = json.loads(archive.read("backup.json")), MigrationExecutor(connection)
    targets = [tuple(each) for each in about["migrations"]]
    if about["format"] > FORMAT or not all(target in executor.loader.graph.nodes for target in targets):
        raise Refused("This backup was made by a newer sumlab. Upgrade to restore it.")
    if _has_live_worker():
        raise Refused(
            "sumlab is running on this installation. Stop it, restore, and start it again. "
            "If you have just stopped it, wait half a minute."
        )
    with connection.cursor() as cursor:
        for table in {"auth_user", "annotate_project", "modelsvc_job"} & set(
            connection.introspection.table_names()
        ):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise Refused(
                    "This installation has data already. Restore into a new home, or a new database. If an "
                    "earlier restore was interrupted, it had stored everything, and you can start the site."
                )
    for target in targets:
        MigrationExecutor(connection).migrate([target])
    models = _tables(executor.loader.project_state(targets).apps)
    keep_key(about["secret_key"])
    with transaction.atomic():
        for model in models:
            fields = {field.attname: field for field in model._meta.concrete_fields}
            with archive.open(f"tables/{model._meta.db_table}.jsonl") as lines:
                for rows in batches(map(json.loads, lines)):
                    values = (
                        {name: fields[name].to_python(cell) for name, cell in row.items()} for row in rows
                    )
                    model._default_manager.bulk_create(model(**each) for each in values)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            connection.cursor().execute(statement)
        for pk, manifest in Artifact.objects.values_list("pk", "manifest"):
            artifact = Artifact(pk=pk, manifest=manifest)
            artifacts.fetch(artifact, lambda key: archive.open(f"artifacts/{key}"))
            artifacts.publish(artifact)
    call_command("migrate", verbosity=0)
    return about["secret_key"]


def _has_live_worker() -> bool:
    """A site that is running would go on with its own secret key, and no restored link would work."""
    return "modelsvc_worker" in connection.introspection.table_names() and jobs.alive().exists()


def _tables(registry: Any) -> list[Any]:
    """The models to back up, which leave out sessions, failed sign-ins, workers and Django's permissions."""
    tables = [registry.get_model("auth.User")]
    for model in registry.get_models(include_auto_created=True):
        if model._meta.app_label in ("annotate", "modelsvc") and model._meta.model_name != "worker":
            tables.append(model)
    return tables


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read from one snapshot. Django's `atomic` is not used, because on SQLite it takes the write lock."""
    begin = "BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    connection.cursor().execute(begin)
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")
