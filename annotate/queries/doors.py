"""The two ways through a corpus, evaluating summaries and collecting them, and the next step of each."""

from dataclasses import dataclass, replace

from django.urls import reverse

from annotate.models import Campaign, Corpus, Pool, Recruitment, Study, Summary
from annotate.queries import corpora
from annotate.queries.corpora import Stage
from annotate.queries.summaries import counted, tally, unaudited

EVALUATE, COLLECT = "Evaluate summaries", "Collect summaries"
COLLECTING_STEPS = ("Articles", "Topics", "Write", "Review", "Release")


@dataclass(frozen=True)
class NextStep:
    """What to do now, and the page on which to do it. `step` is the name of the step that it belongs to."""

    step: str
    advice: str
    url: str


@dataclass(frozen=True)
class Door:
    name: str
    steps: list[Stage]
    # None when nothing is left to do.
    next: NextStep | None


def evaluates(corpus: Corpus) -> bool:
    """Whether the corpus holds anything that is made on the way to a rating study."""
    holdings = (corpus.systems, corpora.studies(corpus), corpus.experiments, corpus.trainings)
    return any(rows.exists() for rows in holdings)


def collects(corpus: Corpus) -> bool:
    """Whether the corpus holds anything that is made on the way to a dataset of written summaries."""
    holdings = (corpus.topic_sets, corpus.aspects, corpus.campaigns, corpus.submissions)
    return any(rows.exists() for rows in holdings)


def doors_in_use(corpus: Corpus) -> list[Door]:
    """A corpus that holds only articles is at the start of collecting."""
    doors = [evaluating(corpus)] if evaluates(corpus) else []
    if collects(corpus) or not doors:
        doors.append(collecting(corpus))
    return doors


def door_of(corpus: Corpus, step: str, in_view: Study | None = None) -> Door:
    return collecting(corpus) if step in COLLECTING_STEPS else evaluating(corpus, in_view)


def evaluating(corpus: Corpus, in_view: Study | None = None) -> Door:
    """The last two steps lead to the study `in_view`, or to the only one, or else to a choice of them."""
    studies = list(corpora.with_progress(corpora.studies(corpus)))
    systems = corpus.systems.filter(outputs__isnull=False).values("pk").distinct().count()
    rated = sum(study.done for study in studies)
    with_results = sum(study.done > 0 for study in studies)
    current = [study for study in studies if not study.pool.archived]
    next_step = _next_in_evaluating(corpus, current, has_outputs=systems > 0)
    if not in_view and len(studies) == 1:
        in_view = studies[0]
    if in_view:
        raters_page, results_page = in_view.get_absolute_url(), reverse("results", args=[in_view.pk])
    else:
        raters_page, results_page = _page("corpus_raters", corpus), _page("corpus_results", corpus)
    if studies and not systems:  # Imported ratings bring their own summaries, and writers' need no upload.
        systems = len({name for study in studies for name in study.systems})
    steps = [
        _step("Outputs", _page("systems", corpus), systems, "system", "systems"),
        _step("Design", _page("studies", corpus), len(studies), "study", "studies"),
        _step("Raters", raters_page, rated, "screen rated", "screens rated"),
        _step("Results", results_page, with_results, "study to read", "studies to read"),
    ]
    return Door(EVALUATE, steps, next_step)


def collecting(corpus: Corpus) -> Door:
    steps = corpora.collecting_stages(corpus)
    next_step = _next_in_collecting(corpus, {step.name: step for step in steps})
    if next_step:
        steps = [replace(step, done=False) if step.name == next_step.step else step for step in steps]
    return Door(COLLECT, steps, next_step)


def _page(route: str, corpus: Corpus) -> str:
    return reverse(route, args=[corpus.pk])


def _step(name: str, url: str, count: int, singular: str, plural: str) -> Stage:
    return Stage(name, url, count, singular if count == 1 else plural, done=count > 0, advice="")


def _next_in_evaluating(corpus: Corpus, studies: list, has_outputs: bool) -> NextStep:
    """The newest study that has anything left to do or to read decides. They come from `with_progress`."""
    for study in (each for each in studies if not each.pool.archived):
        is_running = study.pool.state == Pool.State.OPEN and study.done < study.wanted
        if is_running or study.pool.state == Pool.State.DRAFT:
            return NextStep(
                "Raters", _advice_on_raters(study, study.done, study.wanted), study.get_absolute_url()
            )
        if study.done:
            return NextStep(
                "Results", f"Read the results of “{study.name}”.", reverse("results", args=[study.pk])
            )
    if has_outputs or counted(corpus).exists():
        return NextStep("Design", "Choose a design, and name the raters.", _page("evaluate", corpus))
    return NextStep("Outputs", "Upload your systems’ outputs, or generate some.", _page("systems", corpus))


def _advice_on_raters(study: Study, done: int, wanted: int) -> str:
    raters = study.pool.enrolments.filter(revoked=False, excluded=False).count()
    has_crowd = Recruitment.objects.filter(pool=study.pool).exists()
    missing = 0 if has_crowd else study.pool.answers_per_unit - raters
    if missing > 0 and not raters:
        return f"Invite raters to “{study.name}”."
    if study.pool.state == Pool.State.DRAFT:
        return f"Preview “{study.name}”, and open it."
    if missing > 0:
        return f"Invite at least {missing} more to rate “{study.name}”."
    if not done:
        return f"Send the raters of “{study.name}” their links."
    return f"Follow the raters of “{study.name}”: {done:,} of {wanted:,} screens are rated."


def _next_in_collecting(corpus: Corpus, steps: dict[str, Stage]) -> NextStep | None:
    """Work that is waiting comes first. An earlier step is never asked for once a later one has begun."""

    def at(step: str, advice: str) -> NextStep:
        return NextStep(step, advice, steps[step].url)

    if not steps["Articles"].count:
        return at("Articles", "Upload articles.")
    verdicts = tally(counted(corpus))
    if verdicts["review"]:
        return at(
            "Review", f"Review the summaries that the checks were unsure about: {verdicts['review']:,}."
        )
    if unaudited(corpus).exists():
        return NextStep("Review", "Audit the imported summaries.", _page("report", corpus))
    for campaign in corpora.with_progress(corpus.campaigns.filter(pool__archived=False).order_by("-pk")):
        if campaign.pool.state != Pool.State.CLOSED and campaign.done < campaign.wanted:
            advice = _advice_on_writers(campaign, campaign.done, campaign.wanted)
            return NextStep("Write", advice, campaign.get_absolute_url())
    if verdicts["pending"]:
        return at("Review", f"Wait for the checks. Summaries still to be checked: {verdicts['pending']:,}.")
    if verdicts["accept"]:
        if not steps["Release"].count:
            return at("Release", "Release the dataset.")
        if _judged_since_release(corpus):
            return at("Release", "Release again: summaries have been judged since the last release.")
        return None
    if steps["Topics"].done:
        return at("Write", "Open a campaign, and share its link with writers.")
    if topic_set := corpus.topic_sets.order_by("pk").last():
        return NextStep("Topics", "Select the articles that have two topics.", topic_set.get_absolute_url())
    return at("Topics", steps["Topics"].advice)


def _advice_on_writers(campaign: Campaign, done: int, wanted: int) -> str:
    if campaign.pool.state == Pool.State.DRAFT:
        return f"Look over “{campaign.name}”, which is not open yet."
    if not done:
        return f"Share the link of “{campaign.name}” with writers."
    return f"Follow the writers of “{campaign.name}”: {done:,} of {wanted:,} tasks are done."


def _judged_since_release(corpus: Corpus) -> bool:
    newest = corpus.releases.exclude(artifact=None).latest("created_at")
    written = Summary.objects.filter(submission__corpus=corpus)
    return written.filter(verdicts__created_at__gt=newest.created_at).exists()
