"""The NEWTS table: systems trained on `train_250.csv` and scored on `dev.csv`.

Run `python benchmarks/newts.py FOLDER [ROW ...]`. Models and outputs are kept in FOLDER, so a second run does
only what is left. The labels that pick the "ok" summaries are model-labelled.
"""

import argparse
import csv
import gzip
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ctrlsum.control import Request
from ctrlsum.control.extraction import Extractor, Writer
from ctrlsum.control.topic import TopicBrief
from ctrlsum.metrics import ScoredOutput, Scorer
from ctrlsum.metrics.tables import figures_table
from ctrlsum.systems import load
from ctrlsum.text import sentences
from ctrlsum.topics.lda import TopicModel
from ctrlsum.training import TOPIC_METHODS, Example, launch, prepare, preset

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Each row's system, which may be a method to train, and the step between the rows of dev.csv that it answers.
ROWS = {"lead-3": ("lead-3", 1), "default": ("default", 1), "default, told the other topic": ("default", 1)}
ROWS |= {"default, without the topic": ("", 1)}
ROWS |= {method: (method, {"pplm": 25, "cats": 3}.get(method, 1)) for method in TOPIC_METHODS}
ROWS |= {"topic_phrases, focused": ("topic_phrases,long=focus", 3)}
ROWS |= {"topic_phrases, steered": ("topic_phrases,steer=3", 12)}
# The quick preset, cut down further so that the whole table takes an hour or so.
SMALL = ["epochs=1", "source_tokens=288", "beams=2"]
SETTINGS = {"pplm": ["steps=20"], "cats": ["beams=2"]}


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / "newts" / name).open()))


def news(name: str) -> list[dict[str, str]]:
    with gzip.open(DATA / "cnndm" / name) as file:
        return list(map(json.loads, file))


def brief(row: dict[str, str], which: str) -> TopicBrief:
    return TopicBrief(
        int(row["tid" + which]), *(row[column + which] for column in ("words", "phrases", "sentences"))
    )


def examples(method: str) -> Iterator[Example]:
    if method == "highlights":  # Those of the NEWTS articles are not in the file, so take as many others.
        rows = [row for row in news("articles.jsonl.gz") if row["split"] == "train"][::18][:500]
        return (Example(row["article"], row["highlights"]) for row in rows)
    pairs = ((row, which) for row in table("train_250.csv") for which in "12")
    return (Example(row["article"], row["summary" + which], topic=brief(row, which)) for row, which in pairs)


def cases(step: int, told: bool) -> dict[tuple[str, str], ScoredOutput]:
    """The requests of every `step`th row, without summaries yet. If `told`, each names the other topic."""
    return {
        (row["AssignmentId"], own): ScoredOutput(
            Request(row["article"], "topic", row["phrases" + own], row["phrases" + other] if told else ""),
            "",
            [row["summary" + own]],
            other_references=[row["summary" + other]],
            topics=[int(row["tid" + own]), int(row["tid" + other])],
        )
        for row in table("dev.csv")[::step]
        for own, other in ("12", "21")
    }


def without_topic(request: Request) -> str:
    """What the default system's extractor picks when every sentence is equally close to the topic."""
    texts = sentences(request.article)
    return " ".join(Extractor(texts, np.zeros(len(texts)), writer=Writer(contrast=0)).sentences())


def answered(folder: Path, name: str) -> dict[tuple[str, str], ScoredOutput]:
    """One row of the table's outputs. The model is trained and run only if they are not in the folder."""
    system, step = ROWS[name]
    method = system.partition(",")[0]
    asked = cases(step, "told" in name or "steered" in name)
    if not system:
        return {key: replace(case, summary=without_topic(case.request)) for key, case in asked.items()}
    kept = folder / f"{name}.json"
    if not kept.exists():
        if method in TOPIC_METHODS:
            prepare(
                folder / method,
                preset("quick", method).changed(SETTINGS.get(method, SMALL)),
                examples(method),
            )
            system = str(launch(folder / method, lambda _: None)) + system.removeprefix(method)
        outputs = load(system).summarize([case.request for case in asked.values()])
        kept.write_text(json.dumps([output.text for output in outputs], indent=0))
    texts = json.loads(kept.read_text())
    return {key: replace(case, summary=text) for (key, case), text in zip(asked.items(), texts, strict=True)}


def topic_model() -> TopicModel:
    rows = table("train_250.csv") + table("dev.csv")
    texts = [row["article"] for row in rows + news("articles_only.jsonl.gz")]
    words = {int(row["tid" + which]): row["words" + which].split(",") for row in rows for which in "12"}
    return TopicModel.seeded(lambda: texts, words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="; ".join(ROWS))
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    found = {name: answered(options.folder, name) for name in options.rows or ROWS}
    for name, (_, step) in ROWS.items():
        if step > 1 and name in found:  # A sample needs its own baselines.
            for base in found.keys() & {"lead-3", name.partition(",")[0]} - {name}:
                found[f"{base} (the sample of {name})"] = {key: found[base][key] for key in found[name]}
    ok = {(row["AssignmentId"], row["which"]) for row in table("dev_labels.csv") if row["label"] == "ok"}
    score = Scorer(topics=topic_model())
    for title, wanted in (("All summaries", None), ("Those labelled ok", ok)):
        figures = {}
        for name, outputs in found.items():
            figures[name] = score([output for key, output in outputs.items() if not wanted or key in wanted])
        print(figures_table(figures, title).markdown())
    print(score.signature)


if __name__ == "__main__":
    main()
