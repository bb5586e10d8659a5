"""For `faults.py`: how long a participant's submit waits during a long import, and with Redis frozen."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from imports import rows

from load.browser import Browser, rating_form
from tests import samples, servers
from tests.lab import Lab

PEOPLE = 120
PAUSE = 1.5


def submits(port: int, links: dict[str, Any]) -> Iterator[Callable[[], int]]:
    """Submits that are ready to send: a new writer's after every fourth rater's."""
    for turn, link in enumerate(cycle(links["raters"])):
        rater, writer = Browser(port), Browser(port)
        if form := rating_form(rater.follow(rater.send(link + "?start"))[1], 4):
            yield lambda rater=rater, form=form: rater.post(*form)[0]
        if turn % 4:
            continue
        token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', writer.send(links["join"])[1])[0]
        writer.follow(writer.post(links["join"], {"csrfmiddlewaretoken": token}))
        if writer.path.rstrip("/").rpartition("/")[2].isdecimal():
            texts = {"number": 1, "summary1": samples.GOOD[0], "summary2": samples.GOOD[1]}
            yield lambda writer=writer, texts=texts: writer.post(writer.path, texts)[0]


def timed(ready: Iterator[Callable[[], int]], goes_on: Callable[[], bool]) -> dict[str, Any]:
    seconds = []
    while goes_on():
        submit = next(ready)
        start = time.perf_counter()
        assert submit() == 302
        seconds.append(time.perf_counter() - start)
        time.sleep(PAUSE)
    return {
        "submits": len(seconds),
        "median_s": round(median(seconds), 3),
        "longest_s": round(max(seconds), 3),
    }


def with_references(table: Iterator[list[object]]) -> Iterator[list[object]]:
    yield [*next(table), "reference"]
    for row in table:
        yield [*row, samples.ARTICLES[0]["reference"]]


def run(fault: str, row_count: int) -> dict[str, Any]:
    with ExitStack() as stack:
        lab = Lab(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        if fault == "frozen":
            redis = stack.enter_context(servers.Redis())
            lab.env["REDIS_URL"] = redis.url
        call = f"drain.open_work({str(lab.home)!r}, {PEOPLE})"
        lab.run("migrate")
        links = json.loads(
            lab.python(f"import json; from benchmarks.load import drain; print(json.dumps({call}))")
        )
        site = stack.enter_context(lab.up())
        ready = submits(int(site.url.rpartition(":")[2]), links)
        start = time.perf_counter()
        if fault == "frozen":
            for _ in range(20):  # The web processes open their connections before the freeze.
                next(ready)()
            psutil.Process(redis.process.pid).suspend()
            return {"fault": fault} | timed(ready, lambda: time.perf_counter() - start < 90)
        table = rows(row_count, newts=True)
        if fault == "references":
            first = samples.write_csv(lab.home / "articles.csv", rows(row_count, newts=False))
            lab.run("ingest", first, "--corpus", "many")
            table = with_references(rows(row_count, newts=False))
        file = samples.write_csv(lab.home / "many.csv", table)
        start = time.perf_counter()
        command = [*lab.sumlab, "ingest", str(file), "--corpus", "many"]
        with subprocess.Popen(command, env=lab.env, stdout=subprocess.DEVNULL) as importing:
            found = timed(ready, lambda: importing.poll() is None)
        assert importing.returncode == 0
        return {"fault": fault, "rows": row_count, "import_s": round(time.perf_counter() - start)} | found
