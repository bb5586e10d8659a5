"""Time and peak memory of importing and exporting 10,000 and 100,000 articles, alone and as NEWTS rows.

Run `python benchmarks/imports.py` on a quiet machine. The articles are made up, 3,600 characters each.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests import samples
from tests.lab import Lab


def rows(count: int, newts: bool) -> Iterator[list[object]]:
    header, first, *_ = samples.newts_rows()
    chance = random.Random(0)
    texts = [article["text"][:900] for article in samples.ARTICLES]
    yield header if newts else ["id", "article"]
    for number in range(count):
        article = f"{number}. " + " ".join(chance.sample(texts, 4))
        yield [number, f"A{number}", number, article, *first[4:]] if newts else [number, article]


def measure(lab: Lab, *arguments: object) -> str:
    start = time.perf_counter()
    child = subprocess.Popen([*lab.sumlab, *map(str, arguments)], env=lab.env, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    assert not status
    return f"{time.perf_counter() - start:.1f} s, {used.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    for table in sys.argv[1:] or ("articles", "summaries"):
        for count in (10_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                lab = Lab(Path(folder))
                file = samples.write_csv(Path(folder, "in.csv"), rows(count, table != "articles"))
                lab.run("migrate")
                print(
                    f"{count:,} rows of {table}: ingest {measure(lab, 'ingest', file, '--corpus', 'big')}",
                    flush=True,
                )
                for format in ("jsonl", "parquet", "xlsx") if table == "articles" else ("newts",):
                    out = ["--table", table, "--format", format, "--out", file]
                    print(f"  export as {format}: {measure(lab, 'export', 'big', *out)}", flush=True)


if __name__ == "__main__":
    main()
