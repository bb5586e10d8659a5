"""`sumlab train`, killed outright and run again."""

import re
import subprocess

import psutil
import pytest

from ctrlsum.training import Card
from tests import samples, tiny
from tests.lab import all_ended, running, wait_for


@pytest.mark.drill
def test_a_training_killed_halfway_resumes_and_finishes(lab, tmp_path):
    out = tmp_path / "model"
    command = ["train", samples.articles_file(tmp_path), "--out", out, "--set", *tiny.settings(tmp_path, 80)]
    command.append("method=plain")
    with running([*lab.sumlab, *command], env=lab.env, stdout=subprocess.DEVNULL) as process:
        wait_for(tmp_path.joinpath("model.partial/summarizer/checkpoint-40/whole").exists, "the halfway mark")
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        wait_for(lambda: all_ended(family), "the child to follow its parent", 60)
    assert not out.exists()
    assert int(re.search(r"from step (\d+) to 80", lab.run(*command).stdout)[1]) >= 40
    assert Card.load(out).recipe.steps == 80 and not tmp_path.joinpath("model.partial").exists()
