import json
import os
import subprocess
import sys

import pytest

from tests.lab import ROOT
from tests.system.races import PROCESSES


@pytest.mark.drill
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_races_between_real_processes(lab, request, database):
    if database == "postgresql":
        lab.env["DATABASE_URL"] = request.getfixturevalue("postgres_url")
    lab.run("migrate")
    seen = json.loads(
        lab.python("import json; from tests.system import races; print(json.dumps(races.everything()))")
    )
    assert seen["last_slot"] == [{"True": 1, "False": PROCESSES - 1}] * 5
    assert seen["one_person_in_many_windows"] == [1, 1]
    # One reply for all, one answer, and its four ratings.
    assert seen["same_submit"] == [[[302, True]], 1, 4]
    assert seen["drain"] == {"errors": [], "lost": 0, "per unit": [3], "counted": 24 * 3 * 4}


@pytest.mark.drill
def test_the_sites_tests_pass_on_postgresql_too(postgres_url):
    """Those whose code locks rows or writes plain SQL."""
    files = [f"tests/site/test_{name}.py" for name in ("work", "writing", "jobs", "crowd", "pay")]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        *files,
        "-k",
        "not real",
    ]
    env = os.environ | {"TEST_DATABASE_URL": postgres_url}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]
