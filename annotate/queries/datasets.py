"""A corpus's tables as records, live or from a release, and their exports."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import IO, Any

from django.db.models import Count, Q, QuerySet

from annotate.errors import Refused
from annotate.formats.datasets import WRITERS, Record, read_records
from annotate.formats.huggingface import About
from annotate.models import Check, Corpus, Recruitment, Release, Study, Summary
from annotate.models.writing import Outcome
from annotate.queries import offers, ratings
from annotate.queries.corpora import studies
from annotate.queries.crowd import pay_statement
from annotate.queries.summaries import accepted, counted, current, tally
from modelsvc import artifacts

# From a table's name to its records.
Source = Callable[[str], Iterator[Record]]


def live(corpus: Corpus, table: str, *, everything: bool = False, with_text: bool = True) -> Iterator[Record]:
    """The accepted summaries and the counted ratings or, with `everything`, all of them."""
    if table == "summaries":
        rows = summary_records(current(corpus) if everything else accepted(corpus))
    elif table == "ratings":
        rows = (row for study in studies(corpus).reverse() for row in rating_records(study, everything))
    else:
        found = corpus.articles.order_by("pk").values_list("key", "split", "text", "reference").iterator(500)
        rows = (dict(zip(("id", "split", "article", "reference"), each, strict=True)) for each in found)
    return rows if with_text else map(_without_text, rows)


def frozen(release: Release, table: str) -> Iterator[Record]:
    if not release.artifact or table == "articles":
        raise Refused(f"Release {release.version} has no {table} to read.")
    return read_records(artifacts.folder(release.artifact) / f"{table}.jsonl")


def summary_records(summaries: QuerySet[Summary]) -> Iterator[Record]:
    """In the order of their arrival."""
    related = "submission__task__article", "submission__lease__enrolment__participant"
    rows = summaries.select_related(*related).defer("submission__task__article__features").iterator(500)
    labels: set[str] = set()
    for submission, pair in groupby(rows, lambda summary: summary.submission):
        # An imported row keeps its index, unless another file's row has taken it.
        label, spare = submission.row_label, len(labels)
        while not label or label in labels:
            label, spare = str(spare), spare + 1
        labels.add(label)
        article, lease, briefs = submission.task.article, submission.lease, submission.task.briefs
        for summary in pair:
            record = {"row": label, "assignment_id": submission.assignment, "which": summary.which}
            record |= {"article_id": article.key, "split": article.split}
            record |= {"article": article.text, "reference": article.reference}
            for side, brief in (
                ("topic", briefs[summary.which - 1]),
                ("other_topic", briefs[2 - summary.which]),
            ):
                record |= {f"{side}_id": brief.tid, f"{side}_words": brief.words}
                record |= {f"{side}_phrases": brief.phrases, f"{side}_sentence": brief.sentence}
            writer = lease.enrolment.participant.pseudonym if lease else ""
            yield record | {"summary": summary.text, "writer": writer, "verdict": summary.verdict}


def rating_records(study: Study, everything: bool = False) -> Iterator[Record]:
    splits, rows = (
        dict(study.items.values_list("number", "article__split")),
        ratings.raw_rows(study, everything=everything),
    )
    return ({"study": study.name, "split": splits[row["item"]]} | row for row in rows)


def _without_text(record: Record) -> Record:
    quoted = record.get("system") in offers.DERIVED or record.get("scale") == "sentence"
    return record | {name: "" for name in ("article", "reference", *["summary"] * quoted) if name in record}


def export(corpus: Corpus, source: Source, table: str, format: str, file: IO[bytes]) -> dict[str, Any]:
    """Write one table, and return its manifest. `file` must be readable too, for the checksum."""
    verdicts, labels = Counter[str](), set()

    def counting() -> Iterator[Record]:
        for record in source(table):
            verdicts[record.get("verdict", "")] += 1
            labels.add(record.get("row"))
            yield record

    WRITERS[format](file, table, counting())
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    counts = {"rows": len(labels) if format == "newts" else verdicts.total(), table: verdicts.total()}
    more = {"verdicts": dict(sorted(verdicts.items()))} if table == "summaries" else {}
    return {"corpus": corpus.name, "format": format, **counts, **more, "sha256": digest}


def source_of(corpus: Corpus, **options: bool) -> Source:
    return lambda table: live(corpus, table, **options)


def about(corpus: Corpus, **chosen: Any) -> About:
    rejected = counted(corpus).filter(verdict=Outcome.REJECT)
    failed = Check.objects.filter(summary__in=rejected, current=True, outcome="fail").order_by("name")
    reasons = {f"Failed the {name} check": n for name, n in failed.values_list("name").annotate(Count("pk"))}
    reasons["A reviewer's decision"] = rejected.filter(reviews__accepted=False).distinct().count()
    campaigns = ((each.instructions, each.policy["name"]) for each in corpus.campaigns.order_by("pk"))
    paid = Recruitment.objects.filter(
        Q(pool__campaign__corpus=corpus) | Q(pool__study__corpus=corpus)
    ).order_by("pk")
    return About(
        corpus.name,
        is_demo=corpus.is_demo,
        campaigns=tuple(dict.fromkeys(campaigns)),
        verdicts={str(Outcome(name).label): count for name, count in sorted(tally(counted(corpus)).items())},
        rejections={reason: count for reason, count in reasons.items() if count},
        wages=tuple(f"{each.pool.owner.name}: {pay_statement(each)}" for each in paid),
        **chosen,
    )


def has_data(corpus: Corpus) -> bool:
    return accepted(corpus).exists() or any(ratings.counted(study).exists() for study in studies(corpus))


def why_empty(corpus: Corpus, table: str = "summaries") -> str:
    if table != "summaries":
        return f"The corpus has no {table} yet."
    if current(corpus).exists():
        return "No summary is accepted yet. Review some, or export all of them."
    return "The corpus has no summaries yet. Open a campaign, or import a NEWTS file."


def release_of(corpus: Corpus, version: int | None) -> Release:
    """That version, or the latest."""
    made = corpus.releases.exclude(artifact=None).order_by("version")
    if found := (made.filter(version=version) if version else made).last():
        return found
    versions = ", ".join(map(str, made.values_list("version", flat=True)))
    raise Refused(
        f"There is no release {version}. Choose from: {versions}."
        if versions
        else "The corpus has no release. Make one with `sumlab release`."
    )
