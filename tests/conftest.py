import os
import signal
import subprocess
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest
from hypothesis import settings

from tests.lab import Lab, free_port, listening, program, running, wait_for

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In parallel, tests that share a running site or a loaded model stay in one process."""
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("browser" if item.path.parent.name == "browser" else item.path.stem)
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server and browser, so there a skip for want of one is a failure."""
    report = yield
    if os.environ.get("CI") and report.skipped and "../shared" not in str(report.longrepr):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def postgres():
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = Path(program("initdb", folders=folders)).resolve()
    # PostgreSQL refuses to run as root.
    options = {"user": "nobody"} if os.geteuid() == 0 else {}
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        options |= {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(
            [initdb, "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"], check=True, **options
        )
        server = [
            initdb.with_name("postgres"),
            "-D",
            "data",
            "-p",
            str(port),
            "-k",
            "",
            "-h",
            "127.0.0.1",
            "-F",
        ]
        with running(server, **options) as process:
            ready = [initdb.with_name("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
            wait_for(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL")
            yield f"postgresql://test@127.0.0.1:{port}"
            process.send_signal(signal.SIGINT)


@pytest.fixture
def postgres_url(postgres):
    name = f"lab_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(f"{postgres}/postgres")) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
    return f"{postgres}/{name}"


@pytest.fixture
def redis_url(tmp_path):
    port = free_port()
    command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with running(command, cwd=tmp_path, stdout=subprocess.DEVNULL):
        wait_for(lambda: listening(port), "Redis")
        yield f"redis://127.0.0.1:{port}/0"


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "home")
