"""Rating cycles a second, ours and Potato's in turn: 16 raters with no think time, over HTTP.

A cycle submits six ratings and loads the next page. Each run lasts 20 s, or until its 600 items have three
answers each. Run `python benchmarks/rating_loop.py [--json] [--only RUN ...]` on a quiet machine.
"""

import argparse
import gzip
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import numpy as np  # noqa: E402
import psutil  # noqa: E402
from load import potato  # noqa: E402
from load.browser import Browser, rating_form  # noqa: E402

from ctrlsum.control.entity import names  # noqa: E402
from ctrlsum.text import sentences  # noqa: E402
from tests import servers  # noqa: E402
from tests.lab import Lab, wait_for  # noqa: E402

RATERS, ITEMS, SECONDS = 16, 600, 20
RUNS = ("sumlab", "potato", "postgresql", "large")


def task() -> list[dict[str, str]]:
    """Real articles, each with an entity and three summaries."""
    with gzip.open(ROOT.parent / "shared/data/cnndm/articles.jsonl.gz") as file:
        rows = (row for row in map(json.loads, file) if row["split"] == "test")
        texts = [(row["article"], sentences(row["article"])) for row in rows]
    return [
        {"id": f"a{n}", "article": text, "entity": [*names(text), "Ann"][0]}
        | {f"summary{k}": " ".join(parts[k : k + 3]) for k in (1, 2, 3)}
        for n, (text, parts) in enumerate([each for each in texts if len(set(each[1])) > 6][:ITEMS])
    ]


def cpu_seconds(pids: Sequence[int]) -> float:
    total = 0.0
    for process in (
        each for pid in pids for each in (psutil.Process(pid), *psutil.Process(pid).children(True))
    ):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def drive(
    cycles: Sequence[Callable[[], bool]], pids: Sequence[int], stored: Callable[[], Collection[int]]
) -> dict[str, Any]:
    before, start = cpu_seconds(pids), time.perf_counter()

    def rate(cycle: Callable[[], bool]) -> list[float]:
        seconds = []
        while (began := time.perf_counter()) < start + SECONDS and cycle():
            seconds.append(time.perf_counter() - began)
        return seconds

    with ThreadPoolExecutor(len(cycles)) as pool:
        seconds = [each for rater in pool.map(rate, cycles) for each in rater]
    elapsed, cpu, counts = time.perf_counter() - start, cpu_seconds(pids) - before, stored()
    return {
        "cycles": len(seconds),
        "cycles_per_second": round(len(seconds) / elapsed, 1),
        "cpu_ms_per_cycle": round(1000 * cpu / len(seconds), 2),
        "latency_ms": {f"p{q}": round(1000 * float(np.percentile(seconds, q)), 1) for q in (50, 95, 99)},
        "lost": max(0, len(seconds) - sum(counts)),
        "over_quota": sum(max(0, count - 3) for count in counts),
    }


def our_rater(port: int, link: str) -> Callable[[], bool]:
    browser = Browser(port)
    page = browser.follow(browser.send(link + "?start"))[1]

    def cycle() -> bool:
        nonlocal page
        if form := rating_form(page, 4):
            status, page = browser.follow(browser.post(*form))
            assert status == 200 and len(form[1]) == 6, page
        return bool(form)

    return cycle


def ours(folder: Path, items: Sequence[dict[str, str]], run: str) -> dict[str, Any]:
    rows = (
        {
            "id": i["id"],
            "article": i["article"],
            "system": f"system{k}",
            "control": "entity",
            "value": i["entity"],
            "summary": i[f"summary{k}"],
        }
        for i in items
        for k in (1, 2, 3)
    )
    (folder / "outputs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with ExitStack() as stack:
        lab, pids = Lab(folder / "home"), []
        if run == "postgresql":
            database = stack.enter_context(servers.Postgres(durable=True))
            lab.env["DATABASE_URL"] = database.new_database()
            pids.append(database.process.pid)
        lab.run("import-outputs", folder / "outputs.jsonl", "--corpus", "news")

        def inside(call: str) -> Any:
            return json.loads(
                lab.python(f"import json, benchmarks.load.study as s; print(json.dumps(s.{call}))")
            )

        links = inside(f"open_study({RATERS}, {ITEMS}, {333_334 * (run == 'large')})")
        lab.python("from modelsvc.models import Job; Job.objects.all().delete()")
        site = stack.enter_context(lab.up())
        pids.append(site.process.pid)
        wait_for(
            lambda: -cpu_seconds(pids) + (time.sleep(1) or cpu_seconds(pids)) < 0.2, "the workers to warm up"
        )
        port = int(site.url.rpartition(":")[2])
        result = drive([our_rater(port, link) for link in links], pids, lambda: inside("stored()"))
        web = max(each.memory_info().rss for each in site.child("web").children())
        return result | {"web_process_mb": round(web / 2**20), "first_page_kb": first_page(port, lab)}


def first_page(port: int, lab: Lab) -> int:
    """A rater's screen with all that it loads, uncompressed."""
    link = lab.python("import benchmarks.load.study as s; print(s.open_study(1, 1)[0])")
    browser, seen = Browser(port), {}
    waiting = [link + "?start"]
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen[path] = browser.follow(browser.send(path))[1]
            waiting += re.findall(r'"(/static/[^"]+)"', seen[path])
            waiting += [f"/static/sumlab/{name}" for name in re.findall(r'from "\./([^"]+)"', seen[path])]
    return round(sum(len(text.encode()) for text in seen.values()) / 1024)


def theirs(folder: Path, items: Sequence[dict[str, str]], run: str) -> dict[str, Any]:
    with potato.serving(folder, items) as (port, pid):
        raters = [potato.rater(port, number) for number in range(RATERS)]
        return drive(raters, [pid], lambda: potato.stored(folder).values()) | {"version": potato.VERSION}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print only one object")
    parser.add_argument("--only", nargs="+", choices=RUNS, default=RUNS, metavar="RUN", help=", ".join(RUNS))
    options, items, results = parser.parse_args(), task(), {}
    for run in options.only:
        if run != "postgresql" or servers.Postgres.available():
            with tempfile.TemporaryDirectory() as folder:
                results[run] = (theirs if run == "potato" else ours)(Path(folder), items, run)
            if not options.json:
                print(run, results[run], flush=True)

    def ratio(a: str, b: str, figure: str) -> float | None:
        return round(results[a][figure] / results[b][figure], 2) if {a, b} <= results.keys() else None

    headline = {
        "speedup": ratio("sumlab", "potato", "cycles_per_second"),
        "cpu_ratio": ratio("potato", "sumlab", "cpu_ms_per_cycle"),
        "speedup_postgresql": ratio("postgresql", "potato", "cycles_per_second"),
        "cost_when_large": ratio("large", "sumlab", "cpu_ms_per_cycle"),
    }
    own = {name: results.get("sumlab", {}).get(name) for name in ("latency_ms", "cpu_ms_per_cycle")}
    own |= {
        name: sum(r[name] for run, r in results.items() if run != "potato") for name in ("lost", "over_quota")
    }
    print(json.dumps(headline | own | results) if options.json else headline)


if __name__ == "__main__":
    main()
