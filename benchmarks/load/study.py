"""Runs inside an installation: opens the benchmarks' study, and counts what it has stored."""

from django.db import connection, transaction
from django.db.models import Count

from annotate.actions import raters, studies, work
from annotate.designs import PRESETS
from annotate.models import Corpus, Lease, Study

# Answered items, made in SQL because the ORM would take minutes. Ids start above `base`.
_NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < {count} - 1)"
# For each table: its rows for one item, its name and columns, and their values.
_PAST = [
    (1, "unit (id, pool_id, private)", "{base} + i, {pool}, false"),
    (1, 'item (id, study_id, number, article_id, control, value, "group", use_reference)', "{base} + i, {study}, {base} + i, {article}, 'entity', 'Ann', '', false"),
    (1, "screen (unit_id, item_id, page, role)", "{base} + i, {base} + i, 0, 'real'"),
    (3, "candidate (id, item_id, system, text, metrics)", "{base} + i, {base} + i / 3, 'system' || (i % 3), 'A summary.', '{{}}'"),
    (3, "slot (id, pool_id, unit_id, free)", "{base} + i, {pool}, {base} + i / 3, false"),
    (3, "lease (id, enrolment_id, unit_id, slot_id, state, expires_at, answer_count, usable, draft, draft_revision, created_at)", "{base} + i, {rater} + i % {raters}, {base} + i / 3, {base} + i, 'done', {now}, 1, true, '{{}}', 0, {now}"),
    (3, "answer (lease_id, number, payload, created_at)", "{base} + i, 1, '{{}}', {now}"),
    (18, "rating (lease_id, candidate_id, criterion, value, position)", "{base} + i / 6, {base} + i / 18 * 3 + i % 3, 'Past', 3, 1"),
]  # fmt: skip


@transaction.atomic
def open_study(people: int, items: int, past: int = 0) -> list[str]:
    """The raters' links. With `past`, that many more items have three answers each, from these raters."""
    corpus = Corpus.objects.get()
    systems = list(corpus.systems.values_list("name", flat=True))
    study = studies.create_study(
        corpus, studies.StudyPlan("Load", PRESETS["control"], systems, items, practice=False, check_every=0)
    )
    work.set_open(study.pool, True)
    invited = raters.invite(study, [f"Rater {n}" for n in range(people)])
    names = {"base": 10**6, "pool": study.pool_id, "study": study.pk, "article": corpus.articles.first().pk}
    names |= {"rater": invited[0].pk, "raters": people, "now": "CURRENT_TIMESTAMP"}
    if past:
        for rows_per_item, table, values in _PAST:
            numbers = _NUMBERS.format(count=rows_per_item * past)
            connection.cursor().execute(
                f"{numbers} INSERT INTO annotate_{table} SELECT {values.format(**names)} FROM n"
            )
    return [rater.get_absolute_url() for rater in invited]


def stored() -> list[int]:
    """How many whole answers each item has, leaving out the past ones."""
    leases = Lease.objects.filter(enrolment__pool=Study.objects.get().pool_id, unit__lt=10**6, state="done")
    whole = leases.annotate(scores=Count("ratings")).filter(scores=6).values("pk")
    return list(
        Lease.objects.filter(pk__in=whole).values("unit").annotate(n=Count("pk")).values_list("n", flat=True)
    )
