"""Real processes for tests: `sumlab` commands, and throwaway servers on free ports."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest

ROOT = Path(__file__).resolve().parents[1]
# Seconds. A deadline only ends a test that hangs, so it is far above any wait on a busy machine.
PATIENCE = int(os.environ.get("TEST_PATIENCE", 240))


def program(*names, folders=()):
    """The first of these programs that is installed."""
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    return pytest.skip(f"needs {names[0]}, which is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def client(url, **options):
    return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False, **options)


def all_ended(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


class Lab:
    """One installation of sumlab, with a home of its own."""

    def __init__(self, home, sumlab=(sys.executable, str(ROOT / "manage.py")), **env):
        self.home, self.sumlab = home, sumlab
        home.mkdir(exist_ok=True)
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "DJANGO_SETTINGS_MODULE")
        }
        self.env = inherited | {"SUMLAB_HOME": str(home)} | env

    def run(self, *arguments, check=True):
        command = [*self.sumlab, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=self.home, capture_output=True, text=True, timeout=400
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def python(self, code):
        """Run code inside the installation, with its models imported, and return what it prints."""
        return self.run(
            "shell", "-v", "0", "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{code}"
        ).stdout.strip()

    @contextmanager
    def up(self, *arguments):
        port, log = free_port(), self.home / "up.log"
        command = [*self.sumlab, "up", "--port", str(port), *arguments]
        with (
            log.open("w") as out,
            running(command, env=self.env, cwd=self.home, stdout=out, stderr=out) as process,
        ):
            wait_for(lambda: "is ready" in log.read_text() or process.poll() is not None, "sumlab up")
            assert process.poll() is None, log.read_text()
            yield Site(f"http://127.0.0.1:{port}", psutil.Process(process.pid), log)


class Site:
    def __init__(self, url, process, log):
        self.url, self.process, self.log = url, process, log

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.log.read_text())[0]

    def healthy(self):
        with suppress(httpx.TransportError), client(self.url) as web:
            return web.get("/healthz").status_code == 200
        return False

    def child(self, *words):
        """The supervised process whose command line has these words."""
        for child in self.process.children():
            with suppress(psutil.Error):
                if set(words) <= set(child.cmdline()):
                    return child
        return None
