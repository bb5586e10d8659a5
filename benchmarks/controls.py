"""How well a system follows each control, on public data.

Run `python benchmarks/controls.py PART ... [--system NAME] [--every N] [--out FOLDER]`.
`--every N` takes every Nth request, and `--out` keeps the outputs for reading.
"""

import argparse
import csv
import gzip
import json
import resource
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ctrlsum.control import Request, oracle_value
from ctrlsum.metrics import ScoredOutput, Scorer
from ctrlsum.systems import load

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
Requests = Iterator[tuple[Request, list[str]]]


def lines(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (DATA / name).open()]


def entity() -> Requests:
    for row in lines("ctrlsum/entity_dev.jsonl"):
        yield from ((Request(row["article"], "entity", name), []) for name in row["entity"])


def news() -> list[dict[str, Any]]:
    """200 articles of CNN/DailyMail's test split, which no model here is trained on."""
    with gzip.open(DATA / "cnndm/articles.jsonl.gz") as file:
        return [row for row in map(json.loads, file) if row["split"] == "test"][::5][:200]


def length() -> Requests:
    for row in news()[::4]:
        yield from ((Request(row["article"], "length", bucket), []) for bucket in "01234")


def none() -> Requests:
    return ((Request(row["article"]), [row["highlights"]]) for row in news())


def keywords() -> Requests:
    """Oracle keywords, which are taken from each article's reference."""
    for row in news():
        value = oracle_value("keywords", row["article"], row["highlights"])
        yield Request(row["article"], "keywords", value), [row["highlights"]]


def newsqa() -> Requests:
    for row in lines("ctrlsum/newsqa_dev.jsonl"):
        for question, answer in zip(row["Q"], row["GA"], strict=True):
            yield (
                Request(row["article"], "question", question.removeprefix("Q: ").removesuffix(" A:")),
                [answer],
            )


def squad() -> Requests:
    for page in json.loads((DATA / "control/squad_sample.json").read_text())["data"]:
        for paragraph in page["paragraphs"]:
            for each in paragraph["qas"]:
                yield (
                    Request(paragraph["context"], "question", each["question"]),
                    [answer["text"] for answer in each["answers"]],
                )


def debatepedia() -> Requests:
    for row in lines("control/debatepedia_test.jsonl"):
        yield Request(row["article"], "keywords", row["query"]), [row["reference"]]


def topic() -> Requests:
    labels = csv.DictReader((DATA / "newts/dev_labels.csv").open())
    ok = {(row["AssignmentId"], row["which"]) for row in labels if row["label"] == "ok"}
    for row in csv.DictReader((DATA / "newts/dev.csv").open()):
        for which in "12":
            if (row["AssignmentId"], which) in ok:
                yield Request(row["article"], "topic", row["phrases" + which]), [row["summary" + which]]


def contribution() -> Requests:
    for row in json.loads((DATA / "control/arxiv_sample.json").read_text()):
        abstract = " ".join(row["abstract_text"]).replace("<S>", "").replace("</S>", "")
        yield Request("\n".join(row["article_text"]), "contribution"), [abstract]


def purpose() -> Requests:
    return (
        (Request(row["input"], "purpose"), row["outputs"]) for row in lines("control/patent_sample.jsonl")
    )


PARTS = {
    part.__name__: part
    for part in (entity, length, none, keywords, newsqa, squad, debatepedia, topic, contribution, purpose)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    parser.add_argument("--system", default="default")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--bertscore", action="store_true")
    options = parser.parse_args()
    system = load(options.system)
    score = Scorer(bertscore=options.bertscore)
    for part in options.parts:
        requests, references = zip(*list(PARTS[part]())[:: options.every], strict=True)
        print(f"\n{part}: {len(requests)} requests\n{system.signature(requests[0].control)}")
        start = time.perf_counter()
        texts = [output.text for output in system.summarize(requests)]
        seconds = time.perf_counter() - start
        peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{seconds / len(requests):.2f} s a request, peak memory {peak_gigabytes:.1f} GB")
        cases = [
            ScoredOutput(*each, system.buckets) for each in zip(requests, texts, references, strict=True)
        ]
        for name, figure in score(cases).items():
            print(
                f"  {name:22}{figure.value or 0:7.2f}  ({figure.low or 0:.2f} to {figure.high or 0:.2f})",
                flush=True,
            )
        if options.out:
            options.out.mkdir(exist_ok=True)
            rows = ({"value": case.request.value, "summary": case.summary} for case in cases)
            (options.out / f"{part}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    main()
