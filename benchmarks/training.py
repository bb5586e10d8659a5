"""Trains on CNN/DailyMail through a Celery job, and kills the worker halfway through the summarizer.

Run `python benchmarks/training.py HOME NAME [SETTING=VALUE ...]`. It prints the model's folder, which
`controls.py` takes as its `--system`.
"""

import json
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from uuid import UUID

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.lab import Lab  # noqa: E402

START = """
from annotate.actions.training import start_training
from ctrlsum.training import PRESETS
start_training(Corpus.objects.get(name="cnndm"), {name!r}, PRESETS["quick"].changed({settings!r}))
"""
STATE = """SELECT state, attempt, progress, artifact_id, log || error FROM annotate_training t
JOIN modelsvc_job j ON j.id = t.job_id WHERE name = ?"""


def main(home: str, name: str, *settings: str) -> None:
    lab = Lab(Path(home).resolve())
    lab.run("ingest", ROOT.parent / "shared/data/cnndm/articles.jsonl.gz", "--corpus", "cnndm")
    with lab.up() as site, closing(sqlite3.connect(lab.home / "sumlab.sqlite3")) as database:
        print(site.url, flush=True)
        lab.python(START.format(name=name, settings=settings))
        start = time.monotonic()
        state = "queued"
        killed = False
        peak = 0
        while state in ("queued", "running"):
            time.sleep(2)
            state, attempt, progress, artifact, log = database.execute(STATE, [name]).fetchone()
            now = json.loads(progress)
            worker = site.child("worker", "training")
            if worker:
                for child in worker.children(recursive=True):
                    peak = max(peak, child.memory_info().rss)
            if not killed and now.get("stage") == "summarizer" and now["step"] > now["steps"] / 2 + 3:
                print(f"Killing the worker at step {now['step']} of {now['steps']}.", flush=True)
                worker.kill()
                killed = True
    minutes = (time.monotonic() - start) / 60
    print(f"{log}{state} at attempt {attempt}, in {minutes:.1f} minutes and {peak / 2**30:.1f} GB.")
    print(lab.home / "artifacts" / str(UUID(artifact)) if artifact else "No model.")


if __name__ == "__main__":
    main(*sys.argv[1:])
