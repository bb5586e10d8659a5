"""Small inputs, made from the demo's fictional articles."""

import csv
import tomllib
from importlib.resources import files

DEMO = tomllib.loads(files("annotate.demo").joinpath("demo.toml").read_text("utf-8"))
ARTICLES = DEMO["articles"]
TOPICS = {topic["tid"]: topic for topic in DEMO["topics"]}
# Sound summaries of the first article, for its two topics.
GOOD = DEMO["submissions"][0]["summaries"]
NEWTS_HEADER = ",AssignmentId,docId,article,tid1,tid2,words1,words2,phrases1,phrases2,sentences1,sentences2,summary1,summary2"  # noqa: E501


def write_csv(path, rows, **options):
    with path.open("w", newline="", encoding=options.pop("encoding", "utf-8")) as file:
        csv.writer(file, **options).writerows(rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def articles_file(folder, count=24):
    rows = [[each["id"], each["text"], each["reference"]] for each in ARTICLES[:count]]
    return write_csv(folder / "articles.csv", [["id", "article", "reference"], *rows])


def newts_rows(count=3):
    rows = [NEWTS_HEADER.split(",")]
    for index, (article, written) in enumerate(zip(ARTICLES[:count], DEMO["submissions"], strict=False)):
        topics = [TOPICS[tid] for tid in article["topics"]]
        wording = [topic[name] for name in ("tid", "words", "phrases") for topic in topics]
        sentences = [f"This topic is about {topic['phrases']}." for topic in topics]
        rows.append(
            [
                2 * index,
                f"A{index}",
                article["id"],
                article["text"],
                *wording,
                *sentences,
                *written["summaries"],
            ]
        )
    return rows


def outputs_file(folder, systems, count=4):
    """For each article's entity: the first system's summary names it, and the others' do not."""
    rows = [["id", "system", "control", "value", "group", "summary"]]
    for index, article in enumerate(ARTICLES[:count]):
        texts = [article["summary"], article["reference"], *article["text"].split(". ")]
        group = ["important", "unimportant"][index % 2]
        rows += [
            [article["id"], s, "entity", article["entity"], group, t]
            for s, t in zip(systems, texts, strict=False)
        ]
    return write_csv(folder / "outputs.csv", rows)


def whole_outputs_file(folder, count=4, name="results.csv"):
    """Two systems' outputs with their articles, which is all that a new corpus needs."""
    rows = [["article", "system", "summary"]]
    for article in ARTICLES[:count]:
        rows += [
            [article["text"], "ours", article["summary"]],
            [article["text"], "theirs", article["reference"]],
        ]
    return write_csv(folder / name, rows)
