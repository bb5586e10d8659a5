"""Fit LDA on the shared news articles, and report time, memory and coherence."""

import argparse
import gzip
import json
import resource
import time
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from statistics import fmean

from rich.progress import Progress

from ctrlsum.topics import pick_pair
from ctrlsum.topics.lda import TopicModel

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "cnndm"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = [DATA / "articles.jsonl.gz", DATA / "articles_only.jsonl.gz"]
    parser.add_argument(
        "files", nargs="*", type=Path, default=default, help="gzipped JSON Lines with `article`"
    )
    parser.add_argument("--topics", type=int, default=250)
    args = parser.parse_args()

    def texts() -> Iterator[str]:
        for path in args.files:
            with gzip.open(path, "rt", encoding="utf-8") as lines:
                yield from (json.loads(line)["article"] for line in lines)

    calls = [time.perf_counter()]
    with Progress(transient=True) as bar:
        task = bar.add_task("Fitting")

        def progress(done: int, total: int) -> None:
            calls.append(time.perf_counter())
            bar.update(task, completed=done, total=total)

        model = TopicModel.fit(texts, args.topics, progress=progress)
    seconds = time.perf_counter() - calls[0]
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(f"{sum(1 for _ in texts()):,} articles, {model.signature}")
    print(f"Fit: {seconds:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of processor time)")
    print(f"Peak memory: {usage.ru_maxrss / 1024:.0f} MB")
    print(f"Longest wait for progress: {max(later - earlier for earlier, later in pairwise(calls)):.0f} s")

    npmi = model.npmi(texts)
    ranked = sorted(npmi, key=npmi.__getitem__, reverse=True)
    kept = ranked[: max(2, args.topics // 5)]
    best_mean = fmean(npmi[topic] for topic in kept)
    print(f"Mean NPMI: {fmean(npmi.values()):.3f}; of the best {len(kept)}: {best_mean:.3f}")
    sample = [model.infer(text) for text in islice(texts(), 0, None, 10)]
    for name, topics in (("all topics", ranked), (f"the best {len(kept)}", kept)):
        share = fmean(pick_pair(shares, topics) is not None for shares in sample)
        print(f"Articles that qualify with {name} (every tenth tried): {share:.1%}")
    for topic in ranked[:: max(1, args.topics // 12)]:
        print(f"{npmi[topic]:6.2f}", *model.top_words(topic, 10))


if __name__ == "__main__":
    main()
