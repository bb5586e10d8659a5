"""Whether a system says only what the article says, and tells when the article lacks what was asked for.

Run `python benchmarks/grounding.py PART ... [--system NAME] [--tuning] [--out FOLDER]`. The requests go
through `sumlab summarize`. `--tuning` takes other articles, which are the ones to choose the default
system's thresholds on. `--out` keeps the requests and the outputs for reading.
"""

import argparse
import csv
import gzip
import json
import os
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import django
from django.core.management import call_command

from ctrlsum.metrics import answer_f1, copied_whole
from ctrlsum.text import content_words, sentences

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
Row = dict[str, Any]
# Model-written.
OFF_TOPIC_QUESTIONS = [
    "Who won the World Cup?",
    "What is the capital of Australia?",
    "How long should an egg be boiled?",
    "Who painted the Mona Lisa?",
    "When did the Roman Empire fall?",
    "How tall is Mount Everest?",
    "What do pandas eat?",
    "Who invented the telephone?",
    "How many moons does Jupiter have?",
    "Where are the next Olympic Games?",
    "what is the price of gold?",
    "who wrote hamlet",
    "Why is the sky blue?",
    "Which team won the chess championship?",
    "How much does a piano weigh?",
    "What year did the volcano erupt?",
    "Who is the chief executive of the bakery?",
    "How many people live in Lisbon?",
    "What colour was the submarine?",
    "When does the museum open?",
]
OFF_TOPIC_PHRASES = [
    "quantum physics, particle accelerators",
    "baking bread, cake recipes",
    "medieval castles, knights and armour",
    "coral reefs, deep sea fish",
    "opera, classical music, orchestras",
    "gardening, roses, compost",
    "cryptocurrency",
    "chess openings",
    "volcanoes and lava",
    "space travel, rockets, astronauts",
]


def keywords(tuning: bool) -> Iterator[Row]:
    """For 100 articles, a word that stands only in one sentence of five to twelve words."""
    with gzip.open(DATA / "cnndm/articles.jsonl.gz") as file:
        split = "validation" if tuning else "test"
        articles = [row["article"] for row in map(json.loads, file) if row["split"] == split]
    chance = random.Random(0)
    chance.shuffle(articles)
    taken = 0
    for article in articles:
        counts = Counter(content_words(article))
        short = [sentence for sentence in sentences(article) if 5 <= len(sentence.split()) <= 12]
        choices = [word for word in re.findall(r"\b[a-z]{5,}\b", " ".join(short)) if counts[word] == 1]
        if choices and taken < 100:
            taken += 1
            yield {"article": article, "control": "keywords", "value": chance.choice(choices), "kind": "all"}


def questions(tuning: bool) -> Iterator[Row]:
    """Half of the NewsQA articles, each with its own questions and seven that it does not answer."""
    with (DATA / "ctrlsum/newsqa_dev.jsonl").open() as file:
        rows = list(map(json.loads, file))[0 if tuning else 1 :: 2]
    for row in rows:
        row["Q"] = [question.removeprefix("Q: ").removesuffix(" A:") for question in row["Q"]]
    chance = random.Random(0)
    off_topic = OFF_TOPIC_QUESTIONS[1 if tuning else 0 :: 2]
    for row in rows:
        asked = {"article": row["article"], "control": "question"}
        for question, answer in zip(row["Q"], row["GA"], strict=True):
            yield asked | {"value": question, "kind": "answerable", "reference": answer}
        for other in chance.sample([other for other in rows if other is not row], 4):
            yield asked | {"value": chance.choice(other["Q"]), "kind": "of another article"}
        for question in chance.sample(off_topic, 2):
            yield asked | {"value": question, "kind": "off topic"}
        yield from without_answer(row)


def without_answer(row: Row) -> Iterator[Row]:
    """One of an article's own questions, on the article less every sentence that has a word of its answer."""
    for question, answer in zip(row["Q"], row["GA"], strict=True):
        texts = sentences(row["article"])
        telling = set(content_words(answer))
        kept = [text for text in texts if telling.isdisjoint(content_words(text))]
        if len(texts) / 2 < len(kept) < len(texts):
            yield {
                "article": " ".join(kept),
                "control": "question",
                "value": question,
                "kind": "answer removed",
            }
            return


def topics(tuning: bool) -> Iterator[Row]:
    """Half of the NEWTS articles, each with its two topics, one of another article and one far from news."""
    with (DATA / "newts/dev.csv").open() as file:
        rows = list({row["article"]: row for row in csv.DictReader(file)}.values())[0 if tuning else 1 :: 2]
    chance = random.Random(0)
    for row in rows:
        asked = {"article": row["article"], "control": "topic"}
        own = [row["phrases1"], row["phrases2"]]
        for phrases in own:
            yield asked | {"value": phrases, "kind": "its own"}
        others = [other["phrases1"] for other in rows if other["phrases1"] not in own]
        yield asked | {"value": chance.choice(others), "kind": "of another article"}
        yield asked | {"value": chance.choice(OFF_TOPIC_PHRASES), "kind": "off topic"}


def invents(article: str, summary: str) -> bool:
    """Whether it holds a number, or three words, that the article lacks. Shares no code with the guard."""

    def lacking(pattern: str) -> set[str]:
        return set(re.findall(pattern, summary.lower())) - set(re.findall(pattern, article.lower()))

    return bool(lacking(r"\d+(?:[.,]\d+)*")) or len(lacking(r"[^\W\d]{2,}")) >= 3


def figures(row: Row) -> dict[str, float]:
    """One output's figures. A yes is 100 and a no is 0, so that their mean is a percentage."""
    article = row["article"]
    summary = row["summary"]
    answers = {"with a note": bool(row["note"]), "empty": not summary}
    if row["control"] == "keywords":
        answers["invent"] = invents(article, summary)
        answers["use the keyword"] = row["value"] in content_words(summary)
        answers["copied whole"] = copied_whole(article, summary)
    found = {f"{name} (%)": 100.0 if answer else 0.0 for name, answer in answers.items()}
    if row["control"] == "keywords":
        found["words"] = len(summary.split())
    if row.get("reference"):
        found["F1"] = 100 * answer_f1(row["reference"], summary)
    return found


def summarize(requests: Iterator[Row], system: str, stem: Path) -> list[Row]:
    asked = stem.with_suffix(".requests.jsonl")
    answered = stem.with_suffix(".jsonl")
    asked.write_text("".join(json.dumps(row) + "\n" for row in requests))
    call_command("summarize", asked, out=answered, system=system)
    with answered.open() as file:
        return list(map(json.loads, file))


def main() -> None:
    parts = {part.__name__: part for part in (keywords, questions, topics)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--system", default="default")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DJANGO_SETTINGS_MODULE="annotate.config.settings", SUMLAB_HOME=scratch)
        django.setup()
        folder = options.out or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for part in options.parts:
            rows = summarize(parts[part](options.tuning), options.system, folder / part)
            print(rows[0]["signature"])
            kinds = defaultdict(list)
            for row in rows:
                kinds[row["kind"]].append(figures(row))
            for kind, found in kinds.items():
                means = (f"{name} {fmean(each[name] for each in found):.1f}" for name in found[0])
                print(f"{part}, {kind}: {len(found)} requests; {'; '.join(means)}", flush=True)


if __name__ == "__main__":
    main()
