"""The import rules: check everything first, store all or nothing, and let a repeat add nothing."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any, Self, TypeVar

from django.db import transaction

from annotate.actions import languages, staging, topics
from annotate.actions.projects import project_named
from annotate.designs.campaign_plan import MAX_SUMMARIES_PER_ARTICLE
from annotate.designs.own_requests import distinct
from annotate.errors import Refused
from annotate.formats.articles import ArticleRow, read_articles
from annotate.formats.files import check_rows
from annotate.formats.names import key as key_of
from annotate.formats.newts import Brief, NewtsRow, is_newts, read_newts
from annotate.formats.tables import Source
from annotate.models import (
    Article,
    Corpus,
    Fingerprint,
    Project,
    Submission,
    Summary,
    Task,
    Verdict,
    sql_writes,
)
from annotate.models.staging import filling
from annotate.models.writing import Outcome
from annotate.queries.corpora import find_corpus
from ctrlsum.checks import fingerprints

BATCH = 500
# A NEWTS row becomes thirty rows of the database, so fewer fit into a short transaction.
NEWTS_BATCH = 100
MAX_REFERENCES = 100
MAX_COLUMNS = 100
MOVED = "moved"
T = TypeVar("T")


@dataclass(frozen=True)
class ImportReport:
    corpus: Corpus
    rows: int
    added: Counter[str]
    # How many of the outputs read are empty.
    empty: int = 0

    def __str__(self) -> str:
        counts = [f"{name} {count:,}" for name, count in self.added.items() if count and name != MOVED]
        noun = "row" if self.rows == 1 else "rows"
        said = [f"Read {self.rows:,} {noun} into “{self.corpus.name}”."]
        said.append(f"Added: {', '.join(counts)}." if counts else "All were there already.")
        if self.added[MOVED]:
            said.append(
                f"Rows that stay in the split of an earlier copy of their article: {self.added[MOVED]:,}."
            )
        if self.empty:
            said.append(f"Empty outputs: {self.empty:,}.")
        return " ".join(said)


Report = ImportReport  # Its name in release 0.1.


@dataclass(frozen=True)
class Target:
    """Where an import goes, who hears of its progress, and the transaction in which it is stored."""

    name: str
    project: Project
    progress: Callable[[int, int], None] = lambda done, total: None
    atomic: Callable[[], AbstractContextManager] = transaction.atomic

    @classmethod
    def named(
        cls, name: str, project: str = "", progress: Callable[[int, int], None] = lambda *_: None
    ) -> Self:
        """Find the target that a command names.

        With no project, take the one that has a corpus of this name, or else the first.
        """
        known = None if project else find_corpus(name)
        return cls(name, known.project if known else project_named(project), progress)

    @classmethod
    def of(cls, corpus: "Target | Corpus | str") -> "Target":
        if isinstance(corpus, Corpus):
            return cls(corpus.name, corpus.project)
        return cls.named(corpus) if isinstance(corpus, str) else corpus

    def locked(self) -> Corpus:
        """Lock and return the corpus, creating it if it is new."""
        corpora = Corpus.objects.select_for_update(no_key=True)
        return corpora.get_or_create(name=self._checked_name(), project=self.project)[0]

    @contextmanager
    def staged(self) -> Iterator[tuple[Corpus, staging.Stage]]:
        """The corpus, and the stage in whose steps an import stores its rows."""
        with staging.staged(self.project, self._checked_name(), self.atomic) as stage:
            with stage.step():
                corpus = self.locked()
            yield corpus, stage

    def _checked_name(self) -> str:
        if not 0 < len(name := self.name.strip()) <= 100 or not name.isprintable():
            raise Refused("A corpus needs a name of 1 to 100 printable characters.")
        return name


def ingest(path: Source, into: Target | str, *, newts: bool | None = None) -> ImportReport:
    """Import a table of articles, or a NEWTS file with its topics and summaries."""
    target, newts = Target.of(into), is_newts(path) if newts is None else newts
    read: Callable[[Source], Iterator[Any]] = read_newts if newts else read_articles
    # A first pass finds bad rows without holding the database's write lock.
    total = check_rows(read(path), target.progress)
    added: Counter[str] = Counter()
    repeats: Counter[str] = Counter()
    briefs: dict[int | None, Brief] = {}

    def add_topics() -> None:
        if briefs:
            added["topics"] += topics.add_imported(corpus, briefs.values())
        if added["articles"] or added["topics"]:
            topics.seed_imported(corpus)

    with target.staged() as (corpus, stage):
        stage.at_the_end.append(add_topics)
        done = 0
        for rows in batches(read(path), NEWTS_BATCH if newts else BATCH):
            # Whatever takes time and needs no database is done before the transaction.
            hashes = {text: fingerprints(text) for row in rows for text in row.summaries} if newts else {}
            with stage.step():
                articles = store_articles(
                    corpus, [row.article for row in rows] if newts else rows, added, stage
                )
                if newts:
                    briefs = {brief.number: brief for row in rows for brief in row.briefs} | briefs
                    _store_summaries(corpus, rows, articles, repeats, added, hashes)
            done += len(rows)
            target.progress(done, total)
        if added["articles"]:
            stage.afterwards.append(lambda: languages.after_import(corpus))
    return ImportReport(corpus, total, added)


def batches(rows: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    rows = iter(rows)
    while batch := list(islice(rows, size)):
        yield batch


def store_articles(
    corpus: Corpus, rows: Sequence[ArticleRow], added: Counter[str], stage: staging.Stage | None = None
) -> dict[str, Article]:
    """Store one batch, and return its articles by key. Be in a step of `stage`, or hold `Target.locked`."""
    if not stage:
        staging.require_no_import(corpus)
    known = {a.key: a for a in corpus.articles.filter(key__in=[row.key for row in rows]).defer("features")}
    stored = list(known.values())
    if stage:
        for article in stored:
            vars(article).update(stage.changes.get((Article, article.pk), {}))
    before = {article.pk: _what_can_be_added(article) for article in stored}
    columns_before = list(corpus.columns)
    digests = [row.digest for row in rows]
    splits = dict(corpus.articles.filter(digest__in=digests).values_list("digest", "split"))
    for row, digest in zip(rows, digests, strict=True):
        split = splits.setdefault(digest, row.split)
        if split != row.split and row.row.cells.get("split"):
            added[MOVED] += 1
        article = known.setdefault(
            row.key, Article(corpus=corpus, key=row.key, text=row.text, digest=digest, split=split)
        )
        if article.text != row.text:
            raise row.row.error(
                f"the id '{row.key}' already names another text. Change the id, or use a new corpus."
            )
        _add_references(article, row, added)
        _add_columns(corpus, article, row, added)
    added["articles"] += len(Article.objects.bulk_create([a for a in known.values() if not a.pk]))
    for article in stored:
        if (values := _what_can_be_added(article)) != before[article.pk]:
            _change(article, values, stage)
    if corpus.columns != columns_before:
        _change(corpus, {"columns": corpus.columns}, stage)
    return known


def _what_can_be_added(article: Article) -> dict[str, Any]:
    return {name: getattr(article, name) for name in ("reference", "more_references", "columns")}


def _change(row: Article | Corpus, values: dict[str, Any], stage: staging.Stage | None) -> None:
    """A row that others can already see changes only as the import is published."""
    if stage and row.staged_by != filling.get():
        stage.changes[type(row), row.pk] = values
    else:
        row.save(update_fields=list(values))


def _add_references(article: Article, row: ArticleRow, added: Counter[str]) -> None:
    """The first reference stays the first, since models are trained on it."""
    known = [article.reference, *article.more_references] if article.reference else []
    new = [
        text for text in dict.fromkeys([row.reference, *row.more_references]) if text and text not in known
    ]
    if not new:
        return
    if len(known) + len(new) > MAX_REFERENCES:
        raise row.row.error(f"the article '{row.key}' has more than {MAX_REFERENCES} references.")
    article.reference, *article.more_references = known + new
    added["further references"] += len(new) if known else len(new) - 1
    if article.pk and not known:
        added["references"] += 1


def _add_columns(corpus: Corpus, article: Article, row: ArticleRow, added: Counter[str]) -> None:
    """An article on several rows gathers their values, such as one query from each."""
    columns = dict(article.columns)
    for heading, values in row.columns.items():
        name = next((known for known in corpus.columns if key_of(known) == key_of(heading)), heading)
        if name not in corpus.columns:
            if len(corpus.columns) >= MAX_COLUMNS:
                continue
            corpus.columns.append(name)
        # One more than a campaign takes is kept, so that it can tell that there were too many.
        columns[name] = distinct([*columns.get(name, ()), *values])[: MAX_SUMMARIES_PER_ARTICLE + 1]
    if columns != article.columns:
        article.columns = columns
        if article.pk:
            added["rows’ other columns"] += 1


def _store_summaries(
    corpus: Corpus,
    rows: list[NewtsRow],
    articles: dict[str, Article],
    repeats: Counter[str],
    added: Counter[str],
    hashes: dict[str, list[int]],
) -> None:
    keys = [row.assignment or _content_key(row, repeats) for row in rows]
    stored = corpus.submissions.filter(current=True, key__in=keys).select_related("task")
    known = {
        s.key: (
            s.task.article_id,
            s.task.topics,
            {summary.which: summary.text for summary in s.summaries.all()},
        )
        for s in stored.prefetch_related("summaries")
    }
    submissions, summaries = [], []
    for key, row in zip(keys, rows, strict=True):
        article, briefs = articles[row.article.key], [asdict(brief) for brief in row.briefs]
        texts = {which: text for which, text in enumerate(row.summaries, 1) if text}
        if key in known:
            article_id, known_briefs, known_texts = known[key]
            same_topics = [brief["tid"] for brief in known_briefs] == [brief.tid for brief in row.briefs]
            # An export leaves a summary out unless it is accepted, so a blank cell is no conflict.
            if article_id != article.pk or not same_topics or not texts.items() <= known_texts.items():
                raise row.article.row.error(f"the AssignmentId '{key}' already names a different row.")
            continue
        known[key] = article.pk, briefs, texts
        task = Task(article=article, topics=briefs)
        submission = Submission(
            corpus=corpus, task=task, key=key, assignment=row.assignment, row_label=row.label
        )
        submissions.append(submission)
        summaries += [
            Summary(submission=submission, which=n, text=t, verdict=Outcome.ACCEPT) for n, t in texts.items()
        ]
    Task.objects.bulk_create([submission.task for submission in submissions])
    Submission.objects.bulk_create(submissions)
    Summary.objects.bulk_create(summaries)
    Verdict.objects.bulk_create(
        [Verdict(summary=s, value=Outcome.ACCEPT, source="import") for s in summaries]
    )
    keys_for_reuse = [(summary.pk, value) for summary in summaries for value in hashes[summary.text]]
    for some in batches(keys_for_reuse, 400):
        sql_writes.insert(Fingerprint, "summary_id, value", some)
    added["summaries"] += len(summaries)


def _content_key(row: NewtsRow, repeats: Counter[str]) -> str:
    """Identical rows of one file are told apart by their order, so that each is kept once."""
    content = json.dumps([row.article.key, [brief.tid for brief in row.briefs], row.summaries])
    digest = hashlib.sha256(content.encode()).hexdigest()
    repeats[digest] += 1
    return f"{digest}-{repeats[digest]}"
