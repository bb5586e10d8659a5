"""Whether the articles that are suggested for an aspect are the ones that cover it.

Run `python benchmarks/suggestions.py`. The corpus is AspectNews's articles on earthquakes and on fraud. An
aspect belongs to one of the two, so an article of the other kind is a wrong suggestion.
"""

import json
from pathlib import Path

import numpy as np

from ctrlsum.neural.embedding import Embedder
from ctrlsum.topics import coverage

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "control" / "aspectnews_dev.jsonl"
# AspectNews's names for its aspects, as a researcher might type them.
TYPED = {
    "geography": "geography",
    "recovery": "rescue efforts",
    "penalty": "penalty",
    "nature": "nature of the fraud",
}


def main() -> None:
    rows = [json.loads(line) for line in DATA.read_bytes().splitlines()]
    articles = {row["id"]: row for row in rows}
    aspects = {row["aspect"]: row for row in rows}
    embedder = Embedder()
    vectors = []
    for row in articles.values():
        text = " ".join(row["sentences"])
        passages = [text[span.start : span.end] for span in coverage.passages(text)]
        vectors.append(coverage.packed(embedder.embed(passages)))
    for name, aspect in aspects.items():
        covers = np.array([row["domain"] == aspect["domain"] for row in articles.values()])
        for phrase in (TYPED[name], f"{TYPED[name]}: {aspect['phrases']}"):
            query = embedder.embed([phrase])
            scores = np.array([coverage.closest(each, query)[0][1] for each in vectors])
            suggested = scores >= coverage.usual_bar(scores.max())
            found, right = suggested[covers].mean(), covers[suggested].mean()
            print(f"{phrase}: {found:.0%} of {covers.sum()} found, and {right:.0%} of the suggestions right")


if __name__ == "__main__":
    main()
