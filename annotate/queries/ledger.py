"""The ledger: the one place that works out what each recruited person has earned, been paid and is owed.

For each person, and so in total: earned + overpaid = paid + on its way + owed. Amounts are whole cents or
pence of the recruitment's currency. Nothing here depends on whether an answer counts.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from django.db.models import Count, Q

from annotate.formats.prolific import LEFT, SUBMITTED
from annotate.models import Bonus, Recruitment, Visit

State = Bonus.State
STANDING = (State.QUEUED, State.SENDING, State.PAID)


def in_currency(cents: float, currency: str) -> str:
    """An amount for the log, a card or a message, such as "USD 1.25"."""
    return f"{currency} {cents / 100:.2f}"


@dataclass(frozen=True)
class Line:
    """One person's account."""

    recruitment: Recruitment
    visit: Visit
    # The number of tasks that they answered within the cap, including rejected and late ones.
    tasks: int
    # Every payment ever ordered for them, oldest first.
    payments: Sequence[Bonus]
    # The top-up that the floor now asks for each person who finished.
    floor_top_up: int = 0

    # What they earned

    @property
    def refused(self) -> bool:
        """Whether a researcher has rejected their submission."""
        if self.visit.status == "APPROVED":
            return False
        return self.visit.status == "REJECTED" or self.visit.action_under_way == "REJECT"

    @property
    def completed(self) -> bool:
        """Whether they did a task, finished or were approved, and were not rejected."""
        finished = bool(self.visit.finished_at) or self.visit.status == "APPROVED"
        return self.tasks > 0 and finished and not self.refused

    @property
    def payable(self) -> bool:
        """Whether their tasks are paid. Outside Prolific they are, even if the person stopped early."""
        return self.completed or (self.tasks > 0 and not self.visit.on_prolific)

    @property
    def reward(self) -> int:
        """The reward that they earned. Prolific pays it to anyone approved, even with no work here."""
        return self.recruitment.reward if self.completed or self.visit.status == "APPROVED" else 0

    @property
    def task_pay(self) -> int:
        return self.recruitment.per_task * self.tasks if self.payable else 0

    @property
    def granted_top_up(self) -> int:
        """The top-up already paid or ordered. It stays earned even if the median wage changes."""
        if self.refused:
            return 0
        return max((each.top_up for each in self._payments_in(*STANDING)), default=0)

    @property
    def top_up(self) -> int:
        asked = self.floor_top_up if self.completed else 0
        # They can no longer be paid, so their top-up does not rise.
        if self.visit.erased:
            asked = min(asked, self.bonuses - self.task_pay)
        return max(self.granted_top_up, asked)

    @property
    def earned(self) -> int:
        return self.reward + self.task_pay + self.top_up

    # What has gone to them

    @property
    def bonuses(self) -> int:
        """The bonuses paid or on their way, including any that were given directly on Prolific."""
        return sum(each.amount for each in self._payments_in(*STANDING)) + self.visit.outside_bonuses

    @property
    def bonuses_paid(self) -> int:
        return sum(each.amount for each in self._payments_in(State.PAID)) + self.visit.outside_bonuses

    @property
    def reward_paid(self) -> int:
        if self.visit.status in ("APPROVED", "PARTIALLY APPROVED"):
            return self.reward
        return sum(each.reward for each in self._payments_in(State.PAID))

    @property
    def reward_on_its_way(self) -> int:
        """The reward that is in an open batch, or that Prolific holds until the review.

        Prolific holds nothing for someone who left, unless they are being approved.
        """
        if not self.visit.on_prolific:
            return sum(each.reward for each in self._payments_in(State.SENDING))
        if self.visit.status in LEFT and self.visit.action_under_way != "APPROVE":
            return 0
        return self.reward - self.reward_paid

    @property
    def paid(self) -> int:
        return self.reward_paid + self.bonuses_paid

    @property
    def on_its_way(self) -> int:
        return self.reward_on_its_way + self.bonuses - self.bonuses_paid

    # What is left

    @property
    def reward_owed(self) -> int:
        return max(0, self.reward - self.reward_paid - self.reward_on_its_way)

    def bonus_owed(self, *, top_up: bool = True) -> int:
        """The bonus still owed for their tasks. With `top_up`, it includes any new top-up to the floor."""
        due = self.task_pay + (self.top_up if top_up else self.granted_top_up)
        return max(0, due - self.bonuses)

    @property
    def owed(self) -> int:
        return self.reward_owed + self.bonus_owed()

    @property
    def promised(self) -> int:
        """What is owed without a new top-up."""
        return self.reward_owed + self.bonus_owed(top_up=False)

    @property
    def overpaid(self) -> int:
        """What they got beyond their earnings, such as a gift on Prolific or a bonus before a rejection."""
        reward = self.reward_paid + self.reward_on_its_way - self.reward
        bonuses = self.bonuses - self.task_pay - self.top_up
        return max(0, reward) + max(0, bonuses)

    def next_payment(self, *, top_up: bool) -> Bonus:
        """What a payment ordered now would hold, unsaved. Prolific pays a reward on approval instead."""
        return Bonus(
            visit=self.visit,
            tasks=self.tasks,
            reward=0 if self.visit.on_prolific else self.reward_owed,
            amount=self.bonus_owed(top_up=top_up),
            top_up=self.top_up if top_up else self.granted_top_up,
        )

    # What a researcher should look at

    @property
    def discrepancy(self) -> str:
        """How Prolific's record differs from ours."""
        visit = self.visit
        if visit.erased:
            return ""
        if visit.status in SUBMITTED and not self.tasks:
            return "Submitted there, with no work here"
        if visit.status in SUBMITTED and not visit.finished_at:
            return "Submitted there, but did not finish here"
        if self.tasks and visit.status in LEFT:
            return f"{'Finished' if visit.finished_at else 'Worked'} here, but unpaid unless you approve"
        if visit.status == "PARTIALLY APPROVED":
            return "Prolific paid only part of the reward, which is shown here in full"
        if visit.status in SUBMITTED and visit.entered_code != visit.code:
            return "Finished here, but entered another code"
        if visit.their_bonuses is not None and visit.their_bonuses != self.bonuses_paid:
            return f"Prolific shows bonuses of {in_currency(visit.their_bonuses, self.recruitment.currency)}"
        return ""

    @property
    def problem(self) -> str:
        """Why the last decision or bonus did not go through, for as long as that still matters."""
        if self.visit.erased and self.owed:
            return "Their batch was undone after they were erased, so no file can name them."
        if self.visit.error:
            return self.visit.error
        if self.payments and self.payments[-1].state == State.FAILED and (self.bonus_owed() or self.refused):
            return self.payments[-1].error
        return ""

    def _payments_in(self, *states: str) -> list[Bonus]:
        return [each for each in self.payments if each.state in states]


@dataclass(frozen=True)
class Ledger:
    lines: list[Line]
    currency: str
    # The median hourly wage, including the pay for tasks and the bonuses so far.
    wage: float | None
    # The top-up that each person must have had for that median to reach the floor, or 0 if it does.
    top_up: int

    @property
    def earned(self) -> int:
        return sum(line.earned for line in self.lines)

    @property
    def paid(self) -> int:
        return sum(line.paid for line in self.lines)

    @property
    def on_its_way(self) -> int:
        return sum(line.on_its_way for line in self.lines)

    @property
    def owed(self) -> int:
        return sum(line.owed for line in self.lines)

    @property
    def promised(self) -> int:
        return sum(line.promised for line in self.lines)

    @property
    def overpaid(self) -> int:
        return sum(line.overpaid for line in self.lines)

    @property
    def cost(self) -> int:
        """What the work so far costs once everything is paid, before a recruiter's fees."""
        return self.earned + self.overpaid

    def next_payments(self, *, on_prolific: bool, top_up: bool) -> list[Bonus]:
        """What is due through Prolific, or else by a payments file, as unsaved rows."""
        lines = [line for line in self.lines if line.visit.on_prolific == on_prolific]
        # Nothing names an erased person, so no file or bonus could reach them.
        lines = [line for line in lines if not line.visit.erased]
        return [payment for line in lines if (payment := line.next_payment(top_up=top_up)).total]


def ledger(recruitment: Recruitment) -> Ledger:
    paid_for = Q(enrolment__leases__answer_count__gt=0, enrolment__leases__over_cap=False)
    visits = (
        recruitment.visits.select_related("enrolment__participant")
        .prefetch_related("decision_job")
        .annotate(tasks=Count("enrolment__leases", filter=paid_for))
        .order_by("pk")
    )
    payments = defaultdict(list)
    for payment in Bonus.objects.filter(visit__recruitment=recruitment).order_by("pk"):
        payments[payment.visit_id].append(payment)
    lines = [
        Line(recruitment, visit, visit.erased_tasks if visit.erased else visit.tasks, payments[visit.pk])
        for visit in visits
    ]
    pay, extras = [], []
    for line in lines:
        if line.completed and line.visit.seconds:
            pay.append((line.reward + line.task_pay, line.visit.seconds))
            extras.append(max(line.granted_top_up, line.bonuses - line.task_pay))
    top_up = top_up_for(pay, recruitment.floor, extras)
    wage = _median_wage(pay, extras) if pay else None
    return Ledger([replace(line, floor_top_up=top_up) for line in lines], recruitment.currency, wage, top_up)


def top_up_for(pay: Sequence[tuple[int, float]], floor: int, extras: Sequence[int] = ()) -> int:
    """The least equal sum for each (cents, seconds) that lifts the median hourly wage to `floor`.

    `extras` are what each person has had beyond those cents, which counts towards their top-up.
    """
    if not pay:
        return 0
    extras = extras or [0] * len(pay)

    def is_enough(top_up: int) -> bool:
        return _median_wage(pay, [max(top_up, extra) for extra in extras]) >= floor

    enough_for_the_slowest = math.ceil(floor * max(seconds for _, seconds in pay) / 3600)
    return bisect_left(range(enough_for_the_slowest), True, key=is_enough)


def _median_wage(pay: Sequence[tuple[int, float]], extras: Sequence[int]) -> float:
    people = zip(pay, extras, strict=True)
    return median((cents + extra) * 3600 / seconds for (cents, seconds), extra in people)
