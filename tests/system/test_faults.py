import json
import subprocess
import sys

import pytest

from tests.lab import ROOT, program
from tests.servers import POSTGRES


@pytest.mark.drill
def test_a_short_run_of_the_fault_benchmark_keeps_every_promise():
    program("redis-server"), program("initdb", folders=POSTGRES)
    command = [
        sys.executable,
        ROOT / "benchmarks/faults.py",
        "--people",
        "20",
        "--pause",
        "1.5",
        "--setup",
        "production",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=550)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert result["acknowledged"] == 75 and result["retries"] and len(result["faults"]) == 6
