"""A corpus's tables as records, live or from a release, and their exports."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import IO, Any

from django.db.models import Q, QuerySet

from annotate.designs.kinds import kind_named
from annotate.errors import Refused
from annotate.formats.datasets import TABLES, WRITERS, Record, read_records, write_newts_records
from annotate.formats.newts import Brief
from annotate.models import Article, Corpus, Participant, Rating, Release, Study, Summary
from annotate.models.inputs import ReleaseInputs
from annotate.models.writing import Outcome
from annotate.queries import offers, ratings
from annotate.queries.cards import about as about  # It was defined here in release 0.1.
from annotate.queries.corpora import studies
from annotate.queries.counting import COUNTED
from annotate.queries.coverage import named_studies
from annotate.queries.summaries import accepted, current
from ctrlsum.systems.catalogue import SYSTEM_KINDS
from modelsvc import artifacts

# From a table's name to its records.
Source = Callable[[str], Iterator[Record]]
# The verdict in a full export of a summary that is sound but not in the dataset, such as a late one.
UNCOUNTED = "uncounted"


@dataclass(frozen=True)
class Live:
    """The `Source` of a corpus's data as it stands now."""

    corpus: Corpus
    everything: bool = False
    with_text: bool = True

    def __call__(self, table: str) -> Iterator[Record]:
        return live(self.corpus, table, everything=self.everything, with_text=self.with_text)

    def newts_columns(self) -> list[str]:
        """The columns to add to the NEWTS layout, so that no imported value or verdict is lost."""
        articles = Article.objects.filter(pk__in=current(self.corpus).values("submission__task__article"))
        columns = []
        if self.with_text and articles.exclude(reference="").exists():
            columns.append("reference")
        if articles.filter(split_given=True).exists():
            columns.append("split")
        if self.everything:
            columns += ["verdict1", "verdict2"]
        return columns


def live(corpus: Corpus, table: str, *, everything: bool = False, with_text: bool = True) -> Iterator[Record]:
    """The accepted summaries and the counted ratings or, with `everything`, all of them."""
    if table == "summaries":
        rows = _every_summary(corpus) if everything else summary_records(accepted(corpus))
    elif table == "ratings":
        rows = (
            row | {"study": name}
            for study, name in named_studies(corpus)
            for row in rating_records(study, everything)
        )
    else:
        found = corpus.articles.order_by("pk").values_list("key", "split", "text", "reference").iterator(500)
        rows = (dict(zip(("id", "split", "article", "reference"), each, strict=True)) for each in found)
    return rows if with_text else map(_without_text, rows)


def _every_summary(corpus: Corpus) -> Iterator[Record]:
    in_dataset = set(accepted(corpus).values_list("pk", flat=True))
    for summary, record in _records(_with_sources(current(corpus))):
        if summary.verdict == Outcome.ACCEPT and summary.pk not in in_dataset:
            record["verdict"] = UNCOUNTED
        yield record


def not_erased(corpus: Corpus, inputs: ReleaseInputs) -> ReleaseInputs:
    """Return the inputs without erased people's work, and without ratings of items that showed their text."""
    summaries = set(Summary.objects.filter(submission__corpus=corpus).values_list("pk", flat=True))
    # An item that a researcher has dropped since was still in the study when the release was asked for.
    not_withdrawn = Q(lease__unit__withdrawn=False) | Q(lease__unit__screen__item__dropped_because__gt="")
    standing = Rating.objects.filter(not_withdrawn, lease__unit__pool__study__corpus=corpus)
    given = set(standing.values_list("pk", flat=True))
    return replace(
        inputs,
        summaries=[pk for pk in inputs.summaries if pk in summaries],
        ratings=[pk for pk in inputs.ratings if pk in given],
    )


def as_recorded(release: Release, inputs: ReleaseInputs, table: str) -> Iterator[Record]:
    """The rows that a release was asked to hold, as they were then."""
    if table == "summaries":
        rows = _recorded_summaries(release.corpus, inputs)
    else:
        rows = _recorded_ratings(release.corpus, inputs)
    return rows if release.with_text else map(_without_text, rows)


def _recorded_summaries(corpus: Corpus, inputs: ReleaseInputs) -> Iterator[Record]:
    wanted, without_reference = set(inputs.summaries), set(inputs.without_reference)
    every = _with_sources(Summary.objects.filter(submission__corpus=corpus))
    for summary, record in _records(summary for summary in every if summary.pk in wanted):
        if summary.submission.task.article_id in without_reference:
            record["reference"] = ""
        yield record | {"verdict": Outcome.ACCEPT.value}


def _recorded_ratings(corpus: Corpus, inputs: ReleaseInputs) -> Iterator[Record]:
    wanted, names = set(inputs.ratings), dict(inputs.studies)
    for study in corpus.studies.filter(pk__in=names).order_by("pk"):
        kinds, answers = ratings.kinds_by_criterion(study), ratings.answer_cells(study)
        given = ratings.every(study).order_by(f"{ratings.ITEM}__number", "lease", "pk")
        fields = "pk", f"{ratings.ITEM}__article__split", "detail", *ratings.ANSWER, *ratings.COLUMNS.values()
        for pk, split, detail, lease, number, *values in given.values_list(*fields).iterator(2000):
            if pk in wanted:
                row = ratings.exported_row(
                    study, kinds, values, detail, COUNTED, answers.get((lease, number))
                )
                yield row | {"study": names[study.pk], "split": split}


def frozen(release: Release, table: str) -> Iterator[Record]:
    if not release.artifact or table == "articles":
        raise Refused(f"Release {release.version} has no {table} to read.")
    # An older release lacks the columns that have been added since.
    empty: Record = dict.fromkeys(TABLES[table])
    if table == "summaries":
        empty["control"] = "topic"
    return (empty | row for row in read_records(artifacts.folder(release.artifact) / f"{table}.jsonl"))


def frozen_summaries(release: Release) -> Iterator[Record]:
    """A release's summaries for new work, which may not use those of a writer who has since been erased."""
    writers = Participant.objects.filter(project=release.corpus.project_id)
    known = {"", *writers.values_list("pseudonym", flat=True)}
    return (row for row in frozen(release, "summaries") if row["writer"] in known)


def summary_records(summaries: QuerySet[Summary]) -> Iterator[Record]:
    """Yield a record for each summary, in the order in which they arrived."""
    return (record for _, record in _records(_with_sources(summaries)))


def _with_sources(summaries: QuerySet[Summary]) -> Iterator[Summary]:
    related = "submission__task__article", "submission__lease__enrolment__participant"
    return summaries.select_related(*related).defer("submission__task__article__features").iterator(500)


def _records(rows: Iterable[Summary]) -> Iterator[tuple[Summary, Record]]:
    labels: set[str] = set()
    for submission, pair in groupby(rows, lambda summary: summary.submission):
        # An imported row keeps its index, unless another file's row has taken it.
        label, spare = submission.row_label, len(labels)
        while not label or label in labels:
            label, spare = str(spare), spare + 1
        labels.add(label)
        task, lease = submission.task, submission.lease
        article = task.article
        for summary in pair:
            record = {"row": label, "assignment_id": submission.assignment, "which": summary.which}
            record |= {"article_id": article.key, "split": article.split}
            record |= {"article": article.text, "reference": article.reference}
            other = task.other_brief(summary.which) or Brief.typed("")
            for side, brief in (("topic", summary.brief), ("other_topic", other)):
                record |= {f"{side}_id": brief.tid, f"{side}_words": brief.words}
                record |= {f"{side}_phrases": brief.phrases, f"{side}_sentence": brief.sentence}
            writer = lease.enrolment.participant.pseudonym if lease else ""
            record |= {"summary": summary.text, "writer": writer, "verdict": summary.verdict}
            yield summary, record | {"control": task.control}


def rating_records(study: Study, everything: bool = False) -> Iterator[Record]:
    splits, rows = (
        dict(study.items.values_list("number", "article__split")),
        ratings.raw_rows(study, everything=everything),
    )
    return ({"study": study.name, "split": splits[row["item"]]} | row for row in rows)


def _is_extractive(system: str) -> bool:
    """Whether an experiment's system, whose name starts with its kind, gives the article's own sentences."""
    return any(system.lower().startswith(name) for name, kind in SYSTEM_KINDS.items() if kind.extractive)


def _without_text(record: Record) -> Record:
    system = record.get("system") or ""
    hidden = ["article", "reference"]
    is_passage = "scale" in record and not kind_named(record["scale"]).compares_systems
    if is_passage or system in offers.DERIVED or _is_extractive(system):
        hidden.append("summary")
    return record | {name: "" for name in hidden if name in record}


def export(corpus: Corpus, source: Source, table: str, format: str, file: IO[bytes]) -> dict[str, Any]:
    """Write one table, and return its manifest. `file` must be readable too, for the checksum."""
    verdicts, labels = Counter[str](), set()

    def counting() -> Iterator[Record]:
        for record in source(table):
            verdicts[record.get("verdict", "")] += 1
            labels.add(record.get("row"))
            yield record

    if format == "newts" and isinstance(source, Live):
        write_newts_records(file, table, counting(), source.newts_columns())
    else:
        WRITERS[format](file, table, counting())
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    counts = {"rows": len(labels) if format == "newts" else verdicts.total(), table: verdicts.total()}
    more = {"verdicts": dict(sorted(verdicts.items()))} if table == "summaries" else {}
    return {"corpus": corpus.name, "format": format, **counts, **more, "sha256": digest}


def fits_newts(corpus: Corpus) -> bool:
    """Whether every summary of the corpus is one of a pair on two of a topic model's topics."""
    written = corpus.submissions.filter(current=True, lease__isnull=False)
    is_other = Q(task__campaign__own_requests__isnull=False) | Q(task__topics__1__isnull=True)
    return not written.filter(is_other).exists()


def source_of(corpus: Corpus, **options: bool) -> Source:
    return Live(corpus, **options)


def last_licence(corpus: Corpus) -> str:
    return corpus.releases.order_by("version").values_list("licence", flat=True).last() or ""


def last_credit(corpus: Corpus) -> dict[str, str]:
    """The creator and the address of the previous release."""
    last = corpus.releases.order_by("version").last()
    return {"creator": last.creator if last else "", "url": last.url if last else ""}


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
