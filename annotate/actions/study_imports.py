"""Importing a study that was rated elsewhere."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from django.utils import timezone

from annotate.actions import languages
from annotate.actions.imports import Target, batches, store_articles
from annotate.actions.outputs import article_ids
from annotate.actions.staging import Stage
from annotate.actions.studies import start_scoring
from annotate.designs import Criterion, Design, Page
from annotate.errors import Refused
from annotate.formats.articles import read_articles
from annotate.formats.files import BadFile, check_rows
from annotate.formats.studies import MAX_RATINGS, RatingRow, read_study
from annotate.formats.tables import Mapped, Source
from annotate.formats.unread import not_read, which_system
from annotate.models import (
    Candidate,
    Enrolment,
    Item,
    Lease,
    Participant,
    Pool,
    Rating,
    Screen,
    Slot,
    Study,
    Unit,
)
from modelsvc.artifacts import hash_texts

MAX_SYSTEMS = 100
BY_PLACE = (
    " The file does not identify its raters, so each place in its lists counts as one rater. "
    "Where different people held a place, as in a crowd, figures about raters are approximate."
)


def import_study(
    path: Source,
    into: Target | str,
    name: str,
    articles: Source | None = None,
    read: Callable[[Source], Iterator[list[RatingRow]]] = read_study,
) -> Study:
    """All or nothing. Importing the same ratings again returns the study that they made."""
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise Refused("A study needs a name of 1 to 100 printable characters.")
    rows: list[RatingRow] = []
    check_rows(takewhile(lambda _: len(rows) <= MAX_RATINGS, map(rows.extend, read(path))))
    systems = list(dict.fromkeys(row.output.system for row in rows if row.output.system))
    if not rows:
        raise BadFile(path.name, " ".join(["no rating is left.", *Mapped.of(path).notes.cautions]))
    if len(rows) > MAX_RATINGS or len(systems) > MAX_SYSTEMS:
        raise BadFile(
            path.name, f"a study takes 1 to {MAX_RATINGS:,} ratings of up to {MAX_SYSTEMS} systems."
        )
    digest = hash_texts(sorted(map(_content, rows)))
    criteria: dict[str, Criterion] = {}
    for row in rows:
        if criteria.setdefault(row.criterion, Criterion(row.criterion, "", row.scale)).scale != row.scale:
            raise row.output.row.error(f"{row.criterion} has another 'scale' in an earlier row.")
    pages = tuple(Page((_with_settings(criterion, rows),)) for criterion in criteria.values())
    target = Target.of(into)
    with target.staged() as (corpus, stage):
        for batch in batches(read_articles(articles) if articles else ()):
            with stage.step():
                store_articles(corpus, batch, Counter(), stage)
        if study := corpus.studies.filter(import_digest=digest).first():
            return study
        ids: dict[str, int] = {}
        for outputs in batches(row.output for row in rows):
            with stage.step():
                ids |= article_ids(corpus, outputs, Counter(), stage)
        raters = Counter(item for item, _ in {(_item(row), (row.panel, row.rater)) for row in rows})
        with stage.step():
            study = corpus.studies.create(
                pool=Pool.objects.create(
                    project=corpus.project,
                    kind=Pool.Kind.RATING,
                    state=Pool.State.CLOSED,
                    answers_per_unit=max(raters.values()),
                ),
                name=name,
                design_json=Design("imported", "Imported ratings", "", "", pages).to_json(),
                systems=systems,
                provenance=_provenance(path.name, rows[0]),
                import_digest=digest,
            )
        _store(study, rows, ids, stage)
        stage.at_the_end.append(lambda: start_scoring(study))
        stage.afterwards.append(lambda: languages.after_import(corpus))
    return study


def _with_settings(criterion: Criterion, rows: Sequence[RatingRow]) -> Criterion:
    details = (row.detail for row in rows if row.criterion == criterion.name)
    return replace(criterion, settings=criterion.kind.imported_settings(details))


def _provenance(file: str, row: RatingRow) -> str:
    return f"Imported from {file}.{BY_PLACE if row.by_place else ''} {row.assumed}".strip()


def _item(row: RatingRow) -> tuple[str, str, str]:
    return row.output.key, row.output.control, row.output.value


def _content(row: RatingRow) -> str:
    output = row.output
    detail = "" if row.detail is None else repr(row.detail)
    return detail + repr(
        (
            *_item(row),
            output.group,
            output.system,
            output.text,
            row.panel,
            row.rater,
            row.criterion,
            row.scale,
            row.score,
        )
    )


def _store(study: Study, rows: Sequence[RatingRow], article_ids: dict[str, int], stage: Stage) -> None:
    """The rows that the work engine would have left, had the ratings been given here."""
    pool = study.pool
    screens: dict[tuple, Screen] = {}
    raters: dict[tuple, Enrolment] = {}
    candidates: dict[tuple, Candidate] = {}
    leases: dict[tuple, Lease] = {}
    ratings: dict[tuple, Rating] = {}
    for row in rows:
        out, key, who = row.output, _item(row), (row.panel, row.rater)
        if key not in screens:
            request = {"article_id": article_ids[out.key], "control": out.control, "value": out.value}
            item = Item(study=study, number=len(screens) + 1, group=out.group, **request)
            screens[key] = Screen(unit=Unit(pool=pool), item=item, page=0)
        if who not in raters:
            raters[who] = Enrolment(
                pool=pool,
                participant=Participant(project=pool.project),
                label=row.rater,
                panel=row.panel,
                revoked=True,
            )
        # An answer about a whole screen has no system.
        if out.system and (key, out.system) not in candidates:
            candidates[key, out.system] = Candidate(item=screens[key].item, system=out.system, text=out.text)
        if (key, who) not in leases:
            unit = screens[key].unit
            slot = Slot(pool=pool, unit=unit, free=False)
            leases[key, who] = Lease(
                enrolment=raters[who],
                unit=unit,
                slot=slot,
                state=Lease.State.DONE,
                answer_count=1,
                expires_at=timezone.now(),
            )
        if out.system and candidates[key, out.system].text != out.text:
            raise out.row.error(
                f"'{out.system}' has another summary for this item in an earlier row. {which_system(out.row)}"
            )
        cell: tuple = key, out.system, who, row.criterion
        # In our own export of a side-by-side study, a rater can have met one summary on several screens.
        if cell in ratings and "dealt_at" in out.row.whole_row:
            cell += (out.row.number,)
        if cell in ratings:
            raise out.row.error(
                f"'{row.rater}' has already rated this summary for {row.criterion}. If another column "
                f"names the criterion, say so with --map criterion=COLUMN.{not_read(out.row)}"
            )
        ratings[cell] = Rating(
            lease=leases[key, who],
            candidate=candidates.get((key, out.system)),
            criterion=row.criterion,
            value=row.score,
            detail=row.detail,
        )
    # A participant is found again only through an enrolment, so the two are stored together.
    for some in batches(raters.values()):
        with stage.step():
            Participant.objects.bulk_create([rater.participant for rater in some])
            Enrolment.objects.bulk_create(some)
    tables: list[list] = [
        [screen.unit for screen in screens.values()],
        [screen.item for screen in screens.values()],
        [lease.slot for lease in leases.values()],
        *(list(table.values()) for table in (screens, candidates, leases, ratings)),
    ]
    for table in tables:
        for some in batches(table):
            with stage.step():
                type(some[0]).objects.bulk_create(some)
