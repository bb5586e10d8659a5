import json
import os
import subprocess
import sys

import pytest

from tests.lab import ROOT


@pytest.mark.parametrize("count", [300, pytest.param(4000, marks=pytest.mark.drill)])
def test_a_damaged_file_is_read_or_refused_within_the_caps(count):
    command = [sys.executable, "-m", "tests.formats.fuzzing", str(count), str(count)]
    settings = {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    done = subprocess.run(command, cwd=ROOT, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert found["faults"] == {}
    assert 0.05 * count < found["accepted"] < 0.95 * count
