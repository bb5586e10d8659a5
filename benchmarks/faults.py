"""Simulated writers and raters drain a campaign and a study while the servers are killed under them.

Run `python benchmarks/faults.py [--people N] [--setup default|production]`. It kills only processes that it
has started, prints one object for each set-up, and fails if any promise is broken.

With `--waits import frozen`, it instead times submits during a long import, and with Redis frozen.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPException
from itertools import cycle
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import psutil
from load import waits
from load.browser import Browser, rating_form

from tests import samples, servers
from tests.lab import Lab, Site, wait_for

PROMISES = ("lost", "doubled", "over_quota", "unfilled", "without_verdict")


class Person:
    """Sends a request again until it is answered, as someone at a page that says "try again" would."""

    def __init__(self, port: int, seed: int, pause: float) -> None:
        self.browser = Browser(port)
        self.chance = random.Random(seed)
        self.pause = pause
        self.acknowledged: dict[str, Any] = {}
        self.retries = 0

    def ask(self, path: str, form: dict[str, object] | None = None) -> tuple[int, str]:
        for _ in range(600):
            with suppress(OSError, HTTPException):
                status, text = self.browser.send(path) if form is None else self.browser.post(path, form)
                if status < 500 and status != 429:
                    assert status < 400, (status, text)
                    return status, text
            self.retries += 1
            time.sleep(self.chance.uniform(0.2, 1))
        raise TimeoutError(path)

    def answer(self, path: str, form: dict[str, object], payload: object) -> None:
        time.sleep(self.chance.uniform(0.2, 2) * self.pause)
        assert self.ask(path, form)[0] == 302
        self.acknowledged[path.split("/")[-2]] = payload

    def rate(self, link: str) -> None:
        while form := rating_form(self.ask(link + "?start")[1], self.chance.randint(1, 5)):
            self.answer(*form, {"answers": form[1], "comment": ""})

    def write(self, link: str) -> None:
        time.sleep(self.chance.uniform(0, 4) * self.pause)
        token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', self.ask(link)[1])[0]
        mine = self.ask(link, {"csrfmiddlewaretoken": token})[1]
        while (reply := self.ask(mine))[0] == 302:
            texts = {
                f"summary{n}": f"{text} {self.chance.random()}" for n, text in enumerate(samples.GOOD, 1)
            }
            self.answer(reply[1], {"number": 1, **texts}, texts)


def faults_for(site: Site, others: dict[str, servers.Server]) -> dict[str, Callable[[], object]]:
    """Each fault's name, and the function that causes it."""

    def kill(process: psutil.Process | None) -> None:
        if process:
            with suppress(psutil.Error):
                process.kill()

    def kill_web_process() -> None:
        if server := site.child("web"):
            kill(next(iter(server.children()), None))

    def restart(server: servers.Server) -> None:
        server.stop()
        time.sleep(1)
        server.start()

    return {
        "web process": kill_web_process,
        "checks worker": lambda: kill(site.child("worker", "checks")),
        **{name: partial(restart, server) for name, server in others.items()},
        "web server": lambda: kill(site.child("web")),
        "sweeper": lambda: kill(site.child("sweeper")),
    }


def run(setup: str, people: int, pause: float) -> dict[str, Any]:
    with ExitStack() as stack:
        lab = Lab(Path(stack.enter_context(tempfile.TemporaryDirectory())), SUMLAB_STALE_SECONDS="5")
        others = {}
        if setup == "production":
            others = {
                "redis": stack.enter_context(servers.Redis()),
                "postgresql": stack.enter_context(servers.Postgres(durable=True)),
            }
            lab.env |= {"DATABASE_URL": others["postgresql"].new_database(), "REDIS_URL": others["redis"].url}

        def inside(call: str) -> Any:
            return json.loads(
                lab.python(f"import json; from benchmarks.load import drain; print(json.dumps(drain.{call}))")
            )

        lab.run("migrate")
        links = inside(f"open_work({str(lab.home)!r}, {people // 2})")
        site = stack.enter_context(lab.up())
        injected = Counter[str]()
        crowd = [Person(int(site.url.rpartition(":")[2]), seed, pause) for seed in range(people // 2 * 2)]
        with ThreadPoolExecutor(len(crowd)) as pool:
            work = [
                pool.submit(person.rate, link)
                for person, link in zip(crowd[::2], links["raters"], strict=True)
            ]
            work += [pool.submit(person.write, links["join"]) for person in crowd[1::2]]
            for name, fault in cycle(faults_for(site, others).items()):
                time.sleep(pause / 2)
                if all(each.done() for each in work):
                    break
                fault()
                injected[name] += 1
            for each in work:
                each.result()

        def all_judged() -> bool:
            time.sleep(4)
            return not inside("outcome()")["without_verdict"]

        wait_for(all_judged, "the verdicts", 400)
        found = inside("outcome()")
    stored = found.pop("stored")
    sent = {lease: payload for person in crowd for lease, payload in person.acknowledged.items()}
    lost = sum(stored.get(lease) != payload for lease, payload in sent.items())
    counts = {
        "people": len(crowd),
        "acknowledged": len(sent),
        "retries": sum(person.retries for person in crowd),
    }
    return {"setup": setup, **counts, "faults": injected, "lost": lost, **found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--pause", type=float, default=10, help="about how many seconds an answer takes")
    parser.add_argument(
        "--setup", nargs="+", choices=["default", "production"], default=["default", "production"]
    )
    parser.add_argument("--waits", nargs="+", choices=["import", "references", "frozen"], default=[])
    parser.add_argument("--rows", type=int, default=100_000, help="how many rows are imported")
    options = parser.parse_args()
    if options.waits:
        for fault in options.waits:
            print(json.dumps(waits.run(fault, options.rows)), flush=True)
        return
    for setup in options.setup:
        result = run(setup, options.people, options.pause)
        print(json.dumps(result), flush=True)
        if broken := [name for name in PROMISES if result[name]]:
            sys.exit(f"Broken: {', '.join(broken)}.")


if __name__ == "__main__":
    main()
