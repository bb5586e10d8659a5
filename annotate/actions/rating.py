"""Dealing screens to a rater, and unblinding what comes back."""

import json
import random
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotate.actions import drafts, finishing, shares, work
from annotate.designs import Answers, Sheet, gold
from annotate.designs.draft import Save
from annotate.models import Candidate, Enrolment, Item, Lease, Pool, Rating, Screen, sql_writes
from annotate.queries import sql
from annotate.queries.gold import gold_of, seed_of
from annotate.queries.receipts import ScreenReceipt, receipt_for
from annotate.queries.screens import CHECKS, layout_of, real_screens, screen_to_deal, sheets_of, times_dealt

Role = Screen.Role
# For each lease's id, the answers (or None for a report) and the comment.
Filled = Mapping[int, tuple[Answers | None, str]]
SPREADSHEET_SCREENS = 400
SPREADSHEET_DAYS = 7


@transaction.atomic
def next_lease(enrolment: Enrolment) -> Lease | None:
    if not work.lock(enrolment):
        return None
    return work.resume(enrolment) or _deal(enrolment)


@transaction.atomic
def reserve(enrolment: Enrolment) -> list[Lease]:
    """Hold the rater's next screens for long enough to fill them in offline."""
    if not work.lock(enrolment):
        return []
    held = enrolment.leases.filter(state=Lease.State.OPEN).order_by("pk")
    for _ in range(SPREADSHEET_SCREENS - held.count()):
        if not (work.revive(enrolment) or _deal(enrolment)):
            break
    held.update(expires_at=timezone.now() + timedelta(days=SPREADSHEET_DAYS))
    return list(held)


@transaction.atomic
def submit(lease: Lease, sheet: Sheet, answers: Answers | None, comment: str = "", number: int = 1) -> bool:
    """Store parsed answers or, with None, a report that the item is broken.

    Returns False if the screen had already been answered: only `corrections.correct` replaces scores.
    `number` is the answer that the rater's page was for, which is a later one for a screen handed back.
    """
    payload = {"answers": answers, "comment": comment}
    new = work.submit(lease, 1, payload)
    if not new and _may_follow_report(lease, answers, number):
        new = work.submit(lease, lease.answer_count + 1, payload)
    if new and answers:
        store_ratings(lease, sheet, answers)
    elif new:
        offer_to_others(lease)
    dealt = Counter(lease.enrolment.dealt)
    if new and not _check_is_due(lease.enrolment.pool, dealt) and not _gold_due(lease.enrolment, dealt):
        finishing.finish_if_done(lease.enrolment)
    return new


def _may_follow_report(lease: Lease, answers: Answers | None, number: int) -> bool:
    """Whether an answered screen takes this answer too. It never does if that would undo a correction."""
    handed_back = lease.state in (Lease.State.OPEN, Lease.State.EXPIRED)
    if handed_back and number == lease.answer_count + 1:
        return True
    # They reported the screen, and have now scored it after all, in a spreadsheet or another tab.
    never_scored = not lease.answers.exclude(payload__answers=None).exists()
    return bool(answers) and (handed_back or lease.answer_count == 1) and never_scored


def offer_to_others(lease: Lease) -> None:
    """Free the slot of a screen that its rater has reported as broken. Hold `work.lock`."""
    reported = Lease.objects.filter(pk=lease.pk)
    reported.update(usable=False)
    work.release(reported)


def note_reopened(lease: Lease) -> None:
    """Record that a rater is being shown their own answers again. See `queries.raters`."""
    Lease.objects.filter(pk=lease.pk, reopened_at=None).update(reopened_at=timezone.now())


@transaction.atomic
def submit_page(
    lease: Lease, sheet: Sheet, answers: Answers | None, comment: str, page: Save, number: int = 1
) -> ScreenReceipt | None:
    """Store a page's answers, unless that would drop what another window has saved.

    In that case both are kept in the draft for the rater to choose from, and the result is None.
    """
    if hold_back(lease, page, number):
        return None
    stored = submit(lease, sheet, answers, comment, number)
    if stored and lease.state == Lease.State.DONE:
        # Only an answer that counts is ever done, so the usual case needs no further query.
        return ScreenReceipt(lease.pk, stored=True, reported=False, reason=None, dropped=[])
    return _receipt(lease, sheet, answers, comment, stored=stored)


def _receipt(
    lease: Lease, sheet: Sheet, answers: Answers | None, comment: str, stored: bool
) -> ScreenReceipt:
    receipt = receipt_for(lease, sheet, answers, comment, stored=stored)
    # The sentences on what was dropped give the answers that stand.
    if receipt.dropped:
        note_reopened(lease)
    return receipt


def hold_back(lease: Lease, page: Save, number: int = 1) -> bool:
    """Whether the rater must first see another window's answers. If so, the page's own are kept too."""
    return bool(drafts.of(lease).unseen(page)) and drafts.hold_back(lease, number, page)


@transaction.atomic
def submit_spreadsheet(enrolment: Enrolment, filled: Filled) -> list[ScreenReceipt]:
    """Store a spreadsheet's answers and comments, and say what became of each screen."""
    leases = list(enrolment.leases.filter(pk__in=filled).order_by("pk"))
    sheets = sheets_of(enrolment.pool.study, leases)
    receipts = []
    for lease in leases:
        sheet, (answers, comment) = sheets[lease.pk], filled[lease.pk]
        typed_on_the_page = "" if lease.answer_count else lease.draft.get("comment", "").strip()
        if typed_on_the_page not in comment:
            comment = f"{typed_on_the_page} {comment}".strip()
        stored = submit(lease, sheet, answers, comment)
        receipts.append(_receipt(lease, sheet, answers, comment, stored=stored))
    return receipts


def submit_many(enrolment: Enrolment, filled: Filled) -> int:
    """As `submit_spreadsheet`, but returns only how many screens were new."""
    return sum(receipt.stored for receipt in submit_spreadsheet(enrolment, filled))


@transaction.atomic
def begin_practice(enrolment: Enrolment) -> bool:
    """Keep a screen for the rater while they practise. False if there is none, so that they need not."""
    may_work = work.lock(enrolment) and enrolment.pool.state == Pool.State.OPEN
    return may_work and shares.keep_a_screen(enrolment)


@transaction.atomic
def record_practice(enrolment: Enrolment, step: int, right: int, asked: int) -> None:
    work.lock(enrolment)
    enrolment.refresh_from_db(fields=["practice"])
    if step == len(enrolment.practice):
        enrolment.practice.append([right, asked])
        enrolment.save(update_fields=["practice"])


def _deal(enrolment: Enrolment) -> Lease | None:
    study = enrolment.pool.study
    # Read afresh under the lock, as text: the two databases return JSON in different forms.
    ((stored,),) = sql.rows("SELECT CAST(dealt AS text) FROM annotate_enrolment WHERE id = %s", enrolment.pk)
    dealt = Counter[str](json.loads(stored))

    def lay_out(unit_id: int) -> list[list[int]]:
        item_id, page, subset = screen_to_deal(unit_id)
        dealt[str(page)] += 1
        turn = times_dealt(enrolment, page, subset) if subset else dealt[str(page)] - 1
        return layout_of(study, item_id, enrolment.sequence, turn, subset)

    original = _screen_to_repeat(enrolment) if _check_is_due(enrolment.pool, dealt) else None
    if original:
        lease: Lease | None = _deal_check(enrolment, original, dealt[CHECKS])
        dealt[CHECKS] += 1
    elif gold_item := _gold_due(enrolment, dealt):
        lease = work.take_private(enrolment)
        lease.layout = dict(vars(gold_item))
        lease.save(update_fields=["layout"])
        dealt[gold.tally_name(gold_item.page)] += 1
    else:
        lease = work.take(enrolment, lay_out)
    if lease:
        enrolment.dealt = dict(dealt)
        changes: dict[str, Any] = {"dealt": enrolment.dealt}
        if enrolment.share:
            changes |= {"share": Enrolment.Share.HELD, "reserved_until": shares.share_deadline()}
        sql_writes.update(Enrolment, {"id": enrolment.pk}, **changes)
    return lease


def _check_is_due(pool: Pool, dealt: Counter[str]) -> bool:
    every = pool.study.check_every
    if not every or pool.state != Pool.State.OPEN:
        return False
    return real_screens(dealt) >= (dealt[CHECKS] + 1) * every


def _gold_due(enrolment: Enrolment, dealt: Counter[str]) -> gold.GoldItem | None:
    if enrolment.pool.state != Pool.State.OPEN:
        return None
    return gold.due(enrolment.pool.study.design, seed_of(enrolment), dealt)


def _screen_to_repeat(enrolment: Enrolment) -> Screen | None:
    """The oldest of their recent screens with the current question, unless it was reported or withdrawn.

    A report that came as a correction makes no difference, or a rater could steer which screen is repeated.
    """
    had = enrolment.leases.exclude(slot=None).select_related("unit__screen").order_by("-pk")
    recent = had[: enrolment.pool.study.check_every]
    rated = [lease for lease in recent if lease.usable or lease.answer_count > 1]
    sound = [lease.unit.screen for lease in rated if not lease.unit.withdrawn]
    if not sound:
        return None
    return [screen for screen in sound if screen.page == sound[0].page][-1]


def _deal_check(enrolment: Enrolment, original: Screen, checks: int) -> Lease:
    """Deal a hidden check, which is a screen that the rater has already had.

    Checks alternate between a screen with one summary degraded and a plain repeat.
    """
    study = enrolment.pool.study
    generator = random.Random(f"{study.seed}:{enrolment.sequence}:{checks}")
    layout = layout_of(
        study, original.item_id, enrolment.sequence, generator.randrange(10**6), original.subset
    )
    criteria = study.design.pages[original.page].criteria
    role = Role.REPEAT
    if checks % 2 == 0 and all(criterion.kind.can_be_degraded for criterion in criteria):
        role = Role.DEGRADED
        layout[generator.randrange(len(layout))] = [_degraded(original, generator).pk]
    lease = work.take_private(enrolment)
    Screen.objects.create(
        unit=lease.unit, item_id=original.item_id, page=original.page, role=role, subset=original.subset
    )
    lease.layout = layout
    lease.save(update_fields=["layout"])
    return lease


def _degraded(screen: Screen, generator: random.Random) -> Candidate:
    """Make a summary that is bad by every criterion, by shuffling the words of another article's summary."""
    item = screen.item
    items = Item.objects.filter(study=item.study_id).exclude(screens__unit__withdrawn=True)
    first = [item.pk, *items.order_by("pk").values_list("pk", flat=True)[:50]]
    real = Candidate.objects.filter(item__in=first).exclude(system="").order_by("pk")
    texts = real.exclude(item__article=item.article_id)[:50]
    origin = generator.choice(list(texts) or [real[0]])
    words = origin.text.split()
    generator.shuffle(words)
    return item.candidates.create(text=" ".join(words), summary_id=origin.summary_id)


def store_ratings(lease: Lease, sheet: Sheet, answers: Answers) -> None:
    """Store the scores of the answer that `work.submit` has just stored."""
    if gold_of(lease):
        return
    rows = []
    for criterion, score in sheet.scores(answers, lease.layout):
        detail = None if score.detail is None else json.dumps(score.detail)
        scored = (score.candidate, criterion.name, score.value, score.position, detail)
        rows.append((lease.pk, lease.answer_count, *scored))
    columns = "lease_id, answer_number, candidate_id, criterion, value, position, detail"
    sql_writes.insert(Rating, columns, rows)
