"""Runs inside an installation: opens the work for `faults.py`, and says what became of it."""

from collections import Counter
from pathlib import Path
from typing import Any

from django.urls import reverse

from annotate.actions import campaigns, raters, studies, work
from annotate.actions.imports import ingest
from annotate.actions.outputs import import_outputs
from annotate.designs import PRESETS
from annotate.models import Answer, Lease, Rating, Slot, Submission, Summary, Verdict
from ctrlsum.checks import POLICIES, Policy, Rule
from modelsvc import runner
from modelsvc.models import Job
from tests import samples


def open_work(folder: str, people: int) -> dict[str, Any]:
    """Open a campaign with places for half of the writers, and a study with about three screens a rater."""
    header, *rows = samples.newts_rows()
    corpus = ingest(samples.write_csv(Path(folder, "tasks.csv"), [header, *rows]), "news").corpus
    ingest(samples.articles_file(Path(folder)), "news")
    import_outputs(samples.outputs_file(Path(folder), ["alpha", "beta"], 24), "news")
    runner.execute(Job.objects.get(kind="seed_topics").pk)
    # Every writer sends much the same text. If the checks could reject it, the work would never drain.
    policy = Policy(
        "lenient",
        {
            name: Rule("review", "review", rule.flag_at, rule.fail_at)
            for name, rule in POLICIES["default"].rules.items()
        },
    )
    plan = campaigns.CampaignPlan(
        "Faults", "Write.", policy, imported_pairs=True, writers_per_article=max(1, people // 6)
    )
    campaign = campaigns.open_campaign(corpus, plan)
    design = studies.StudyPlan(
        "Faults",
        PRESETS["control"],
        ["alpha", "beta"],
        24,
        max(3, people // 8),
        practice=False,
        check_every=0,
    )
    study = studies.create_study(corpus, design)
    for pool in (campaign.pool, study.pool):
        work.set_open(pool, True)
    links = [each.get_absolute_url() for each in raters.invite(study, [f"Rater {n}" for n in range(people)])]
    return {"join": reverse("join", args=[campaign.pool.key]), "raters": links}


def outcome() -> dict[str, Any]:
    done = Counter(Lease.objects.filter(state="done").values_list("unit", flat=True))
    wanted = Counter(Slot.objects.values_list("unit", flat=True))
    copies = [
        *Counter(Answer.objects.values_list("lease")).values(),
        *Counter(Submission.objects.exclude(lease=None).values_list("lease")).values(),
        *Counter(Rating.objects.values_list("lease", "candidate", "criterion")).values(),
        *Counter(Verdict.objects.values_list("summary")).values(),
    ]
    return {
        "stored": dict(Answer.objects.values_list("lease", "payload")),
        "doubled": sum(count - 1 for count in copies),
        "over_quota": (done - wanted).total(),
        "unfilled": (wanted - done).total(),
        "without_verdict": Summary.objects.filter(verdict="pending").count(),
    }
