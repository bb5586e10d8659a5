"""What a dataset card says about a corpus, beyond what can be counted in its rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Prefetch, Q
from django.urls import reverse

from annotate.designs.instructions import length_in_words
from annotate.formats.huggingface import About
from annotate.models import Campaign, Check, Corpus, Pool, Recruitment, Summary, Verdict
from annotate.models.writing import Outcome
from annotate.queries.coverage import coverage, named_studies
from annotate.queries.crowd import pay_statement
from annotate.queries.policies import stored_policy
from annotate.queries.skipped_checks import skipped_checks
from annotate.queries.summaries import counted, tally

USUAL_SITE = "http://127.0.0.1:8000"
BY_REVIEWER = "A reviewer's decision"


def about(corpus: Corpus, creator: str = "", url: str = "", **chosen: Any) -> About:
    """Gather the card's facts as they stand now. A release keeps a copy from when it was asked for."""
    opened = corpus.campaigns.exclude(pool__state=Pool.State.DRAFT).order_by("pk")
    campaigns = ((each.instructions, each.policy["name"]) for each in opened)
    paid = Recruitment.objects.filter(Q(pool__campaign__corpus=corpus) | Q(pool__study__corpus=corpus))
    return About(
        corpus.name,
        is_demo=corpus.is_demo,
        campaigns=tuple(dict.fromkeys(campaigns)),
        language=corpus.language,
        creator=creator,
        project=corpus.project.name,
        url=url or (settings.PUBLIC_URL or USUAL_SITE) + reverse("releases", args=[corpus.pk]),
        tasks=tuple(map(_task_in_words, opened)),
        verdicts={str(Outcome(name).label): count for name, count in sorted(tally(counted(corpus)).items())},
        rejections=rejections(corpus),
        wages=tuple(f"{each.pool.owner.name}: {pay_statement(each)}" for each in paid.order_by("pk")),
        study_notes={name: coverage(study).caveat for study, name in named_studies(corpus)},
        **chosen,
    )


def _task_in_words(campaign: Campaign) -> str:
    source = campaign.requests or "a topic model's topics"
    said = f"{campaign.name} used {source}, and asked for {length_in_words(campaign.summary_length)}."
    if ignored := campaign.policy.get("ignored"):
        said += f" These checks had no say in its verdicts: {', '.join(ignored)}."
    if campaign.forbid_pasting:
        said += " Pasting was forbidden."
    if skipped := skipped_checks(campaign):
        said += f" These checks were skipped where they could not judge the language: {', '.join(skipped)}."
    return said


def rejections(corpus: Corpus) -> dict[str, int]:
    """How many summaries were rejected for each reason. A later audit does not change why one was."""
    rejected = (
        counted(corpus)
        .filter(verdict=Outcome.REJECT)
        .select_related("submission__task__campaign")
        .prefetch_related(
            Prefetch("checks", Check.objects.order_by("pk")),
            Prefetch("verdicts", Verdict.objects.order_by("pk")),
        )
    )
    counts = Counter(reason for summary in rejected.iterator(500) for reason in _reasons(summary))
    return dict(sorted(counts.items()))


def _reasons(summary: Summary) -> Iterator[str]:
    history = list(summary.verdicts.all())
    if not history:
        return
    checks = _standing(summary.checks.all(), history[-1].created_at)
    campaign = summary.submission.task.campaign
    if campaign and history[-1].source.startswith(Verdict.FILTERS):
        policy = stored_policy(campaign.policy)
        judged = [check for check in checks if check.name in policy.rules]
        grounds = [check for check in judged if policy.verdict([check.finding]) == Outcome.REJECT]
    else:
        yield BY_REVIEWER
        grounds = [check for check in checks if check.outcome == "fail"]
    for check in grounds:
        how = "Failed" if check.outcome == "fail" else "Flagged by"
        yield f"{how} the {check.name} check"


def _standing(checks: Iterable[Check], moment: datetime) -> list[Check]:
    """Return each check's latest finding as of that moment."""
    return list({check.name: check for check in checks if check.created_at <= moment}.values())
