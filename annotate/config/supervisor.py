"""Keeps a set of `sumlab` commands running, and ends them together."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

GRACE_SECONDS = 4
RESTART_SECONDS = 2
SUMLAB = [sys.executable, "-P", "-m", "annotate"]
SUPERVISED = "SUMLAB_SUPERVISED"


class Child:
    def __init__(self, arguments: Sequence[str]) -> None:
        self.arguments = arguments
        self.start()

    def start(self) -> None:
        self.started = time.monotonic()
        # In its own process group, the child does not receive Ctrl-C, and we can signal its children too.
        self.process = subprocess.Popen(
            [*SUMLAB, *self.arguments],
            stdin=subprocess.PIPE,
            env=os.environ | {SUPERVISED: "1"},
            process_group=0,
        )

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, number)


def supervise(commands: Sequence[Sequence[str]], tick: Callable[[], None]) -> None:
    """Run `commands` until Ctrl-C, SIGTERM or SIGHUP, calling `tick` a few times a second."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    children = [Child(arguments) for arguments in commands]
    try:
        while not stop.wait(0.2):
            for child in children:
                if child.process.poll() is not None and time.monotonic() - child.started > RESTART_SECONDS:
                    logger.warning("`%s` stopped; starting it again.", " ".join(child.arguments))
                    child.signal(signal.SIGKILL)
                    child.start()
            tick()
    finally:
        for child in children:
            child.signal(signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            # A job cut short here starts again with the next worker.
            child.signal(signal.SIGKILL)
            child.process.wait()


def end_with_supervisor() -> None:
    """Make this child process end if its supervisor is killed, which closes the child's standard input."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(SUPERVISED, None):
        threading.Thread(target=watch, daemon=True).start()
