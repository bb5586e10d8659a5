"""The ratings that count, and the raw download of all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.db.models import Count, QuerySet

from annotate.designs.kinds import QuestionKind, export_columns
from annotate.formats.datasets import ANSWER_COLUMNS
from annotate.models import Answer, Item, Rating, Screen, Study
from annotate.queries import counting

ITEM = "lease__unit__screen__item"
RATER = "lease__enrolment__participant__pseudonym"
COLUMNS = {
    "item": f"{ITEM}__number",
    "article_id": f"{ITEM}__article__key",
    "control": f"{ITEM}__control",
    "value": f"{ITEM}__value",
    "group": f"{ITEM}__group",
    "rater": RATER,
    "panel": "lease__enrolment__panel",
    "system": "candidate__system",
    "position": "position",
    "criterion": "criterion",
    "score": "value",
    "summary": "candidate__text",
}
DERIVED = ("scale", "status", "provenance")
# The fields of a rating that name its answer, as the keys of `answer_cells` do.
ANSWER = ("lease", "answer_number")


@dataclass(frozen=True)
class Pick:
    """The sentence that most raters of an item picked: "" for none, and None without a majority."""

    item: Item
    sentence: str | None
    votes: int
    raters: int


def every(study: Study) -> QuerySet[Rating]:
    return Rating.objects.filter(lease__enrolment__pool=study.pool_id)


def counted(study: Study) -> QuerySet[Rating]:
    """Leaves out hidden checks, which have no slot, and the answers that `counting` rules out."""
    return every(study).filter(lease__slot__isnull=False).exclude(counting.uncounted_ratings())


def raw_rows(study: Study, *, everything: bool = False) -> Iterator[dict[str, Any]]:
    """A row for each rating. `status` says whether it counts and, if not, why."""
    ratings = (every if everything else counted)(study).order_by(f"{ITEM}__number", "lease", "pk")
    extra: list[Any] = ["detail", "lease__unit__screen__role", counting.rating_status(), *ANSWER]
    kinds = kinds_by_criterion(study)
    rows = ratings.values_list(*COLUMNS.values(), *extra).iterator(2000)
    answers = None
    for *values, detail, role, status, lease, number in rows:
        if answers is None:
            # Read once the query of the ratings has begun, so that it has the answer of each of them.
            answers = answer_cells(study)
        if role != Screen.Role.REAL and status not in (counting.Reason.EXCLUDED, counting.CORRECTED):
            status = role
        yield exported_row(study, kinds, values, detail, status, answers.get((lease, number)))


def answer_cells(study: Study) -> dict[tuple[int, int], dict[str, Any]]:
    """The `ANSWER_COLUMNS` of each answer, by its lease's id and its number. Imported ratings have none."""
    answers = Answer.objects.filter(lease__enrolment__pool=study.pool_id).order_by("number")
    rows = answers.values_list("lease", "number", "lease__created_at", "created_at", "payload")
    cells: dict[tuple[int, int], dict[str, Any]] = {}
    first_sent: dict[int, datetime] = {}
    for lease, number, dealt, sent, payload in rows.iterator(2000):
        first_sent.setdefault(lease, sent)
        cells[lease, number] = {
            "dealt_at": _timestamp(dealt),
            "answered_at": _timestamp(sent),
            "seconds": round((first_sent[lease] - dealt).total_seconds(), 1),
            "revision": number,
            "comment": payload.get("comment", ""),
        }
    return cells


def _timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def column_names() -> list[str]:
    """The keys of `exported_row`, in order."""
    return [*COLUMNS, *DERIVED, *ANSWER_COLUMNS, *export_columns()]


def kinds_by_criterion(study: Study) -> dict[str, QuestionKind]:
    return {criterion.name: criterion.kind for criterion in study.design.criteria}


def exported_row(
    study: Study,
    kinds: Mapping[str, QuestionKind],
    values: Sequence[Any],
    detail: Any,
    status: str,
    answer: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """One rating as it is exported. `values` are those of `COLUMNS`, in order."""
    row = dict(zip(COLUMNS, values, strict=True))
    kind = kinds[row["criterion"]]
    if not kind.scored:
        row["score"] = None
    elif row["score"].is_integer():
        row["score"] = int(row["score"])
    row |= {"scale": kind.name, "status": status, "provenance": study.provenance}
    row |= answer or dict.fromkeys(ANSWER_COLUMNS)
    row |= dict.fromkeys(export_columns())
    row |= kind.export_cells(detail)
    return row


def picks(study: Study) -> list[Pick]:
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for item_id, sentence in counted(study).values_list(ITEM, "candidate__text"):
        votes[item_id][sentence or ""] += 1
    wanted = dict(study.pool.slots.values_list("unit__screen__item").annotate(Count("pk")))
    found = []
    for item in study.items.filter(pk__in=votes).select_related("article").order_by("number"):
        (sentence, count), total = votes[item.pk].most_common(1)[0], votes[item.pk].total()
        # A majority of the raters wanted, so that an item with one early vote stays out of the test set.
        found.append(Pick(item, sentence if 2 * count > wanted[item.pk] else None, count, total))
    return found


def purpose_test_set(study: Study) -> Iterator[dict[str, str]]:
    for pick in picks(study):
        if pick.sentence:
            article = pick.item.article
            yield {
                "id": article.key,
                "article": article.text,
                "control": "purpose",
                "value": "",
                "reference": pick.sentence,
            }
