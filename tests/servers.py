"""Throwaway PostgreSQL and Redis servers on free ports, which can be killed and started again."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

import psycopg2

from tests.lab import free_port, listening, program, wait_for

POSTGRES = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)


class Server:
    stop_signal = signal.SIGKILL

    def __enter__(self):
        self.port, self.folder = free_port(), tempfile.mkdtemp()
        Path(self.folder).chmod(0o777)
        # PostgreSQL refuses to run as root.
        self.options = {"user": "nobody"} if os.geteuid() == 0 else {}
        self.options |= {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        """With no chance to tidy up."""
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Redis(Server):
    def start(self):
        command = [program("redis-server"), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process, self.url = subprocess.Popen(command, **self.options), f"redis://127.0.0.1:{self.port}/0"
        wait_for(lambda: listening(self.port), "Redis")


class Postgres(Server):
    stop_signal = signal.SIGQUIT

    def __init__(self, durable=False):
        self.flags = [] if durable else ["-F"]

    @staticmethod
    def available():
        return bool(POSTGRES or shutil.which("initdb"))

    def start(self):
        initdb, where = (
            Path(program("initdb", folders=POSTGRES)).resolve(),
            ["-h", "127.0.0.1", "-p", str(self.port)],
        )
        if not Path(self.folder, "data").exists():
            subprocess.run(
                [initdb, "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"],
                check=True,
                **self.options,
            )
        self.process = subprocess.Popen(
            [initdb.with_name("postgres"), "-D", "data", "-k", "", *where, *self.flags], **self.options
        )
        wait_for(
            lambda: not subprocess.run([initdb.with_name("pg_isready"), "-q", *where]).returncode,
            "PostgreSQL",
        )

    def new_database(self):
        server, name = f"postgresql://test@127.0.0.1:{self.port}", f"lab_{uuid.uuid4().hex}"
        with closing(psycopg2.connect(f"{server}/postgres")) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"
