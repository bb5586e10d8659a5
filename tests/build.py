"""Campaigns and studies for tests, built through the product's own actions and jobs."""

from datetime import timedelta

from django.utils import timezone

from annotate.actions import campaigns, crowd, raters, rating, studies, work, writing
from annotate.actions.imports import ingest
from annotate.actions.outputs import import_outputs
from annotate.designs import PRESETS
from annotate.models import Enrolment, Lease, Study
from annotate.queries.screens import sheets_of
from ctrlsum.checks import POLICIES, Finding
from modelsvc import runner
from modelsvc.models import Job
from tests import samples


def run_jobs(*kinds):
    """Do here what a worker would."""
    for job in Job.objects.filter(kind__in=kinds, state=Job.State.QUEUED).order_by("pk"):
        runner.execute(job.pk)
        job.refresh_from_db()
        assert job.state == Job.State.DONE, job.error


def campaign(folder, articles=1, **options):
    """An open campaign on the first sample articles, in a corpus with no summaries."""
    rows = samples.newts_rows(articles)
    for row in rows[1:]:
        row[-2:] = "", ""
    corpus = ingest(samples.write_csv(folder / "tasks.csv", rows), "news").corpus
    ingest(samples.articles_file(folder), "news")
    run_jobs("seed_topics")
    plan = campaigns.CampaignPlan("First", "Write well.", POLICIES["default"], imported_pairs=True, **options)
    opened = campaigns.open_campaign(corpus, plan)
    work.set_open(opened.pool, True)
    opened.pool.refresh_from_db()
    return opened


def writer(campaign):
    return crowd.enter(campaign.pool)


def written(campaign, outcomes=("pass", "pass"), texts=samples.GOOD, lease=None, score=None):
    """A submission, judged on the given outcomes of the entities check."""
    lease = lease or work.claim(writer(campaign))
    lease.refresh_from_db()
    writing.submit(lease, lease.answer_count + 1, texts)
    return judged(lease, outcomes, score)


def judged(lease, outcomes, score=None):
    submission = lease.submissions.get(current=True)
    scores = {"pass": 0, "flag": 1, "fail": 99}
    findings = {
        n: [Finding("entities", o, "Check the names.", (), score or scores[o])]
        for n, o in enumerate(outcomes, 1)
    }
    writing.judge(submission, findings, POLICIES["default"])
    lease.refresh_from_db()
    return submission


def study(folder, design="control", systems=("alpha", "beta"), items=2, **options):
    corpus = ingest(samples.articles_file(folder), "news").corpus
    design = PRESETS[design] if isinstance(design, str) else design
    systems = [*systems, *["gamma"] * (len(systems) == 2 < design.min_systems)]
    import_outputs(samples.outputs_file(folder, systems, items), "news")
    options = {"practice": False, "check_every": 0, "target": systems[0]} | options
    return opened(studies.create_study(corpus, studies.StudyPlan("Trial", design, systems, items, **options)))


def opened(study):
    work.set_open(study.pool, True)
    return Study.objects.get(pk=study.pk)


def invite(study, count=1):
    first = study.pool.enrolments.count()
    invited = raters.invite(study, [f"Rater {first + n}" for n in range(count)])
    return [Enrolment.objects.get(pk=rater.pk) for rater in invited]


def sheet(lease):
    return sheets_of(lease.enrolment.pool.study, [lease])[lease.pk]


def any_answers(sheet):
    if sheet.page.scale == "best_worst":
        return {q.name: {1: 1, 2: -1}.get(q.position, 0) for q in sheet.questions}
    return {
        q.name: q.position if q.criterion.scale == "rank" else next(iter(q.options), "none")
        for q in sheet.questions
    }


def rate(rater, answers=any_answers):
    """Answer the rater's next screen, if there is one."""
    if lease := rating.next_lease(rater):
        shown = sheet(lease)
        rating.submit(lease, shown, shown.parse(answers(shown)))
    return lease


def rate_all(rater, answers=any_answers):
    return list(iter(lambda: rate(rater, answers), None))


def time_out(lease):
    Lease.objects.filter(pk=lease.pk).update(expires_at=timezone.now() - timedelta(seconds=1))
    work.expire()
