"""A dataset's folder: every format, with a Hugging Face dataset card and Croissant metadata."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from statistics import fmean, median
from typing import Any

from django.template.loader import render_to_string
from django.utils.text import slugify

from annotate.formats.datasets import TABLES, WRITERS, Record, is_pair_of_topics, read_records
from ctrlsum.text import language_name

SPLITS = ("train", "validation", "test")
# A column of queries can give every summary a request of its own.
TOPICS_LISTED = 500
# The Hub's ids, with the names and addresses of the licences.
LICENCES = {
    f"cc-{terms}-4.0": (f"CC {terms.upper()} 4.0", f"https://creativecommons.org/licenses/{terms}/4.0/")
    for terms in ("by", "by-sa", "by-nc", "by-nc-sa")
} | {"cc0-1.0": ("CC0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/")}
# Croissant requires a licence. This page says that a work without one may not be used.
NO_LICENCE = "https://choosealicense.com/no-permission/"
_TERMS = (
    "citeAs column extract field fileObject fileProperty fileSet format includes isLiveDataset jsonPath key"
)
_TERMS += (
    " md5 parentField path recordSet references regex repeated replace separator source subField transform"
)


@dataclass(frozen=True)
class About:
    """What the card says beyond what can be counted in the rows."""

    name: str
    version: int | None = None
    licence: str = ""
    with_text: bool = True
    is_demo: bool = False
    # Each campaign's instructions and policy's name.
    campaigns: tuple[tuple[str, str], ...] = ()
    verdicts: Mapping[str, int] = field(default_factory=dict)
    rejections: Mapping[str, int] = field(default_factory=dict)
    # A sentence for each paid campaign or study.
    wages: tuple[str, ...] = ()
    # For each study by name, what a reader must know of how much of it was rated.
    study_notes: Mapping[str, str] = field(default_factory=dict)
    # When a release was asked for, and how much of what it then held was erased before it was written.
    as_of: str = ""
    erased_summaries: int = 0
    erased_ratings: int = 0
    # The ISO 639-1 code of the corpus's language, "mul" for several, or empty if it is not known.
    language: str = ""
    # For each campaign, a sentence on its requests, its length and its rules.
    tasks: tuple[str, ...] = ()
    # Its creators' names, separated by semicolons. If there are none, the project stands for them.
    creator: str = ""
    project: str = ""
    url: str = ""


def write_folder(folder: Path, records: Callable[[str], Iterable[Record]], about: About) -> dict[str, Any]:
    """Each table is read once, so all formats hold the same rows. Returns the statistics."""

    def write(name: str, format: str, table: str, rows: Iterable[Record]) -> None:
        with (folder / name).open("wb") as file:
            WRITERS[format](file, table, rows)

    tables = []
    for table in ("summaries", "ratings"):
        write(source := f"{table}.jsonl", "jsonl", table, records(table))
        if (folder / source).stat().st_size:
            tables.append(table)
            for format in ("parquet", "xlsx"):
                write(f"{table}.{format}", format, table, read_records(folder / source))
    figures, configs = _statistics(folder), {}
    is_newts = all(map(is_pair_of_topics, read_records(folder / "summaries.jsonl")))
    if "summaries" in tables and is_newts:
        write("newts.csv", "newts", "summaries", read_records(folder / "summaries.jsonl"))
    elif "summaries" in tables:
        write("summaries.csv", "csv", "summaries", read_records(folder / "summaries.jsonl"))
    for table in tables:
        present = {row["split"] for row in read_records(folder / f"{table}.jsonl")}
        configs[table] = {split: f"{table}-{split}.parquet" for split in SPLITS if split in present}
        for split, name in configs[table].items():
            rows = read_records(folder / f"{table}.jsonl")
            write(name, "parquet", table, (row for row in rows if row["split"] == split))
    context = {"about": about, "configs": configs, "licence": LICENCES.get(about.licence), **figures}
    context["is_newts"] = is_newts
    context["has_topic_ids"] = any(topic_id is not None for topic_id, _, _ in figures["topics"])
    context["language"] = "several" if about.language == "mul" else language_name(about.language)
    context["hub_name"] = slugify(about.name) or "dataset"
    context["studies"] = [
        (name, f"{provenance} {about.study_notes.get(name, '')}", count)
        for name, provenance, count in figures["studies"]
    ]
    (folder / "README.md").write_text(render_to_string("releases/card.md", context), "utf-8")
    (folder / "croissant.json").write_text(json.dumps(_croissant(folder, tables, about), indent=2))
    return figures


def _statistics(folder: Path) -> dict[str, Any]:
    articles: dict[str, tuple[str, int]] = {}
    splits, topics, writers, lengths = Counter[str](), Counter[tuple[int, str]](), set(), []
    for row in read_records(folder / "summaries.jsonl"):
        articles[row["article_id"]] = row["split"], len(row["article"].split())
        splits[row["split"]] += 1
        topics[row["topic_id"], row["topic_phrases"]] += 1
        lengths.append(len(row["summary"].split()))
        writers.add(row["writer"])
    in_split = Counter(split for split, _ in articles.values())
    studies = Counter((row["study"], row["provenance"]) for row in read_records(folder / "ratings.jsonl"))
    return {
        "summaries": len(lengths),
        "articles": len(articles),
        "writers": len(writers - {""}),
        "ratings": studies.total(),
        "studies": [[*study, count] for study, count in studies.items()],
        "splits": {s: {"articles": in_split[s], "summaries": splits[s]} for s in SPLITS if splits[s]},
        "summary_words": _spread(lengths),
        "article_words": _spread([words for _, words in articles.values() if words]),
        "topics": [[*topic, count] for topic, count in topics.most_common(TOPICS_LISTED)],
        "topic_count": len(topics),
    }


def _spread(counts: list[int]) -> dict[str, float]:
    measures: dict[str, Callable] = {"mean": fmean, "median": median, "min": min, "max": max}
    return {name: round(measure(counts), 1) for name, measure in measures.items() if counts}


def _creators(about: About) -> list[dict[str, str]]:
    people = [
        {"@type": "sc:Person", "name": name.strip()} for name in about.creator.split(";") if name.strip()
    ]
    return people or [{"@type": "sc:Organization", "name": about.project or about.name}]


def _croissant(folder: Path, tables: list[str], about: About) -> dict[str, Any]:
    files, record_sets = [], []
    for table in tables:
        with (folder / (name := f"{table}.parquet")).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        where = {"contentUrl": name, "encodingFormat": "application/x-parquet", "sha256": digest}
        files.append({"@type": "cr:FileObject", "@id": name, "name": name, **where})
        fields = [
            {
                "@type": "cr:Field",
                "@id": f"{table}/{column}",
                "name": column,
                "dataType": {str: "sc:Text", int: "sc:Integer", float: "sc:Float"}[kind],
                "source": {"fileObject": {"@id": name}, "extract": {"column": column}},
            }
            for column, kind in TABLES[table].items()
        ]
        record_sets.append({"@type": "cr:RecordSet", "@id": table, "name": table, "field": fields})
    context = {
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/",
        "rai": "http://mlcommons.org/croissant/RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
        **{term: {"@id": f"cr:{term}", "@type": "@json"} for term in ("data", "examples")},
        **{term: f"cr:{term}" for term in _TERMS.split()},
    }
    return {
        "@context": context,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": slugify(about.name) or "dataset",
        "description": f"{about.name}: summaries and ratings, collected with sumlab.",
        **({"inLanguage": about.language} if about.language else {}),
        **({"version": f"{about.version}.0.0"} if about.version else {}),
        "url": about.url,
        "creator": _creators(about),
        "datePublished": about.as_of[:10] or date.today().isoformat(),
        "license": LICENCES[about.licence][1] if about.licence in LICENCES else NO_LICENCE,
        "distribution": files,
        "recordSet": record_sets,
    }
