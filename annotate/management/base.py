"""What our commands share: an up-to-date database, one-line errors, and a progress bar."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from rich.console import Console
from rich.progress import Progress

from annotate.config.supervisor import end_with_supervisor
from annotate.errors import Refused
from ctrlsum.chat.client import Estimate
from ctrlsum.installation import advice_on
from ctrlsum.registry import PluginError
from modelsvc import jobs, runner
from modelsvc.faults import DISK_FULL, disk_is_full
from modelsvc.models import Job

# The most tokens that a command uses at an endpoint, unless --cap says otherwise.
USUAL_CAP = 1_000_000


class Command(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }
    uses_database = True
    in_project = False

    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)
        if self.in_project:
            parser.add_argument("--project", default="", metavar="NAME", help="where there are several")
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        end_with_supervisor()
        try:
            if self.uses_database:
                migrate()
            return super().execute(*args, **options)
        except (Refused, PluginError, OSError, OperationalError) as error:
            raise CommandError(DISK_FULL if disk_is_full(error) else error) from error
        except ModuleNotFoundError as error:
            if not advice_on(error):
                raise
            raise CommandError(advice_on(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted. Nothing was left half done.", returncode=130) from None


def require_posix() -> None:
    """The web server forks, and the workers are supervised by signals. Windows has neither."""
    if not settings.IS_POSIX:
        raise Refused(
            "The site and its workers do not run on Windows itself. Run `wsl --install`, and install sumlab "
            "inside that Linux. The commands that work on files, such as `analyze`, do run here."
        )


def migrate() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        if connection.vendor == "postgresql":  # Other machines do not share the file's lock.
            connection.cursor().execute("SELECT pg_advisory_lock(7)")
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_unlock(7)")


def require_room(tokens: int, estimate: Estimate) -> None:
    """Refuse, before any is spent, a run that cannot finish within these tokens."""
    if estimate.tokens_in > tokens:
        raise Refused(
            f"Nothing was sent, because about {estimate.tokens_in:,} tokens are needed and the cap leaves "
            f"{max(0, tokens):,}. Raise --cap by {estimate.enough - tokens:,} to be sure of finishing."
        )


def see_through(job: Job | None) -> None:
    """Run a job in this process, or wait for the worker that has it. Raise `Refused` if the job fails."""
    assert job
    row = Job.objects.filter(pk=job.pk)
    with progress_bar(job.title) as progress:
        stop = runner.heartbeat(lambda: progress(*row.values_list("done", "total").get()))
        try:
            while (job := row.get()).active:
                if job.state == Job.State.RUNNING:
                    time.sleep(1)
                    jobs.sweep()
                runner.execute(job.pk)
        finally:
            stop.set()
    if job.state != Job.State.DONE:
        raise Refused(f"{job.title}: {job.error or 'it was cancelled.'}")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total); a total of 0 is unknown. Draws on a terminal only."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
