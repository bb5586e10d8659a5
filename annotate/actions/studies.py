"""Building a study: sampling its items, and copying their texts."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from django.db import transaction
from django.db.models.functions import Length

from annotate.actions import inputs, work
from annotate.actions.metrics import merge_metrics
from annotate.designs import PILOT, Design
from annotate.designs.kinds.sentence import MAX_SENTENCES as MAX_SENTENCES  # Defined here in release 0.1.
from annotate.errors import Refused
from annotate.models import Article, Candidate, Corpus, Item, Pool, Result, Screen, Study, Unit
from annotate.models.inputs import Draw
from annotate.models.writing import Outcome
from annotate.queries import leakage, offers
from annotate.queries.draws import draw
from annotate.queries.offers import Lineup, Offer
from annotate.queries.summaries import current
from modelsvc import jobs


@dataclass(frozen=True)
class Origin:
    """The experiment that a study is made from. A system's outputs may come from several."""

    experiment: int
    task: str
    # The group of each request that it made, by article id, control and value.
    requests: Mapping[tuple[int, str, str], str]
    # How many systems answered them.
    contenders: int


@dataclass(frozen=True)
class StudyPlan:
    """What a researcher has asked for."""

    name: str
    design: Design
    systems: Sequence[str] = ()
    items: int = 100
    raters_per_item: int = 3
    seed: int = 0
    target: str = ""
    practice: bool = True
    check_every: int = 10
    # An article with more characters than this is replaced by its reference summary, if it has one.
    long_source: int | None = None
    screens_per_rater: int | None = None
    # Only these articles, by id.
    articles: frozenset[int] | None = None
    origin: Origin | None = None


Plan = StudyPlan  # Its name in release 0.1.


@transaction.atomic
def create_study(corpus: Corpus, plan: StudyPlan) -> Study:
    """Create a draft study, which the researcher can preview and then open."""
    if not plan.design.compares_systems:
        found = [Lineup(Offer(pk), {}) for pk in corpus.articles.order_by("pk").values_list("pk", flat=True)]
        plan = replace(plan, systems=(), long_source=0)
        chosen, draw_record = draw(
            found, plan.items, plan.seed, prepare=partial(_with_passages, design=plan.design)
        )
    else:
        if plan.long_source is not None and offers.REFERENCE in plan.systems:
            raise Refused("The reference cannot both stand in for long articles and be rated. Choose one.")
        chosen, draw_record = draw(
            _population(corpus, plan),
            plan.items,
            plan.seed,
            # Two requests on one article would look like one item, and have its plain summary rated twice.
            one_an_article=not any(page.show_control for page in plan.design.pages),
            prepare=partial(_comparable, design=plan.design),
        )
    if not chosen:
        raise Refused("These systems have no item in common on which their summaries differ.")
    study = _store(
        corpus, plan, chosen, draw_record.articles if draw_record.one_an_article else draw_record.requests
    )
    inputs.record(study, _with_systems(draw_record, corpus, plan, chosen))
    if plan.systems:
        start_scoring(study)
    return study


@transaction.atomic
def create_pilot(corpus: Corpus, size: int, experts: int, seed: int) -> Study:
    """A study in which experts judge a sample of the checked summaries, whatever their verdict."""
    checked = current(corpus).exclude(filter_verdict=Outcome.PENDING)
    population = list(checked.values_list("pk", flat=True))
    if not population:
        raise Refused("No summary has been checked yet. Run a campaign or an audit first.")
    sample = random.Random(seed).sample(population, min(size, len(population)))
    chosen = [
        Lineup(offer, {offers.WRITERS: offer})
        for offer in offers.written(checked.filter(pk__in=sample), seed)
    ]
    random.Random(seed).shuffle(chosen)
    name = f"Pilot {corpus.studies.filter(design_json__key=PILOT.key).count() + 1}"
    plan = StudyPlan(name, PILOT, [offers.WRITERS], raters_per_item=experts, seed=seed, check_every=0)
    pilot = _store(corpus, plan, chosen, len(population))
    inputs.fix_pilot(pilot)
    return pilot


def start_scoring(study: Study) -> None:
    title = f"Score the summaries of “{study.name}”"
    jobs.enqueue("score_study", title=title, scope=study.corpus.scope, study_id=study.pk)


def store_metrics(candidates: Sequence[Candidate]) -> None:
    """Metrics that the researcher has uploaded meanwhile are kept."""
    with transaction.atomic():
        merge_metrics({candidate.pk: candidate.metrics for candidate in candidates})


def keep_presentation(study: Study, query: str, in_place_of: str) -> bool:
    """Make the results open with these choices, unless others have been kept since the page was loaded."""
    unchanged = Study.objects.filter(pk=study.pk, presentation__in=[in_place_of, query])
    return bool(unchanged.update(presentation=query))


@transaction.atomic
def delete_draft(study: Study) -> None:
    if not Pool.objects.filter(pk=study.pool_id, state=Pool.State.DRAFT).delete()[0]:
        raise Refused("Only a study that has never been opened can be deleted.")


def _population(corpus: Corpus, plan: StudyPlan) -> list[Lineup]:
    """The requests to draw from: those with a control, if there are any."""
    found = offers.lineups(corpus, plan.systems, plan.seed)
    if plan.articles is not None:
        found = [lineup for lineup in found if lineup.request.article_id in plan.articles]
    if plan.origin:
        groups = plan.origin.requests
        found = [
            Lineup(replace(lineup.request, group=groups[lineup.request.key]), lineup.offers)
            for lineup in found
            if lineup.request.key in groups
        ]
    controlled = [lineup for lineup in found if lineup.request.control != "none"]
    if not controlled and plan.design.needs_control:
        raise Refused("This design needs a controlled system, with articles in common with the others.")
    return controlled or found


def _comparable(lineup: Lineup, design: Design) -> Lineup | None:
    """The lineup with its texts, unless the design cannot tell identical summaries apart."""
    lineup = offers.with_texts(lineup)
    distinct = len({tuple((offer.text or "").split()) for offer in lineup.offers.values()})
    if all(kind.can_compare(distinct, len(lineup.offers)) for kind in design.kinds):
        return lineup
    return None


def _with_systems(draw_record: Draw, corpus: Corpus, plan: StudyPlan, chosen: Sequence[Lineup]) -> Draw:
    """Add what a reader must know about where the summaries came from."""
    uncontrolled = [
        name
        for name in plan.systems
        if any(lineup.offers[name].control != lineup.request.control for lineup in chosen)
    ]
    systems = corpus.systems.filter(name__in=plan.systems).exclude(signature="")
    models = dict(Result.objects.filter(system__in=systems).values_list("system__name", "name"))
    trainings = leakage.trainings_named(corpus.project_id, models.values())
    trained_on = {}
    for name, model in models.items():
        seen = leakage.trained_on(trainings[model], corpus) if model in trainings else set()
        if count := sum(lineup.request.article_id in seen for lineup in chosen):
            trained_on[name] = count
    signatures = dict(systems.values_list("name", "signature"))
    draw_record = replace(
        draw_record, uncontrolled=uncontrolled, signatures=signatures, trained_on=trained_on
    )
    if origin := plan.origin:
        return replace(
            draw_record, experiment=origin.experiment, task=origin.task, contenders=origin.contenders
        )
    return draw_record


def _with_passages(lineup: Lineup, design: Design) -> Lineup:
    """Split the source into passages. They are stored, so a later sentence splitter cannot renumber them."""
    article = Article.objects.get(pk=lineup.request.article_id)
    passages = design.kinds[0].passages(article.reference or article.text)
    return Lineup(lineup.request, {name: Offer(article.pk, text=text) for name, text in passages.items()})


def _store(corpus: Corpus, plan: StudyPlan, chosen: Sequence[Lineup], population: int) -> Study:
    design = plan.design
    if not plan.practice:
        design = replace(design, pages=tuple(replace(page, practice=None) for page in design.pages))
    pool = Pool.objects.create(
        project=corpus.project,
        kind=Pool.Kind.RATING,
        answers_per_unit=plan.raters_per_item,
        units_per_person=plan.screens_per_rater,
        lease_minutes=30,
    )
    study = corpus.studies.create(
        pool=pool,
        name=plan.name,
        design_json=design.to_json(),
        systems=list(plan.systems),
        target=plan.target if design.has_target else "",
        seed=plan.seed,
        population=population,
        check_every=plan.check_every,
    )
    long: set[int] = set()
    if plan.long_source is not None:
        articles = corpus.articles.exclude(reference="").annotate(size=Length("text"))
        long = set(articles.filter(size__gt=plan.long_source).values_list("pk", flat=True))
    items = [
        Item(
            study=study,
            number=number,
            article_id=request.article_id,
            control=request.control,
            value=request.value,
            group=request.group,
            use_reference=request.article_id in long,
        )
        for number, request in enumerate((lineup.request for lineup in chosen), 1)
    ]
    Item.objects.bulk_create(items, work.BATCH)
    pairs = list(zip(items, chosen, strict=True))
    candidates = [
        Candidate(item=item, system=name, text=offer.text or "", summary_id=offer.summary_id)
        for item, lineup in pairs
        for name, offer in lineup.offers.items()
    ]
    Candidate.objects.bulk_create(candidates, work.BATCH)
    # The screens are ordered page by page, so that a rater keeps one question for many screens and judges
    # fluency before seeing any source.
    order = list(product(range(len(design.pages)), pairs))
    screens, barred = [], []
    for unit, (page, (item, lineup)) in zip(work.add_units(pool, len(order)), order, strict=True):
        screens.append(Screen(unit=unit, item=item, page=page))
        authors = {offer.author_id for offer in lineup.offers.values() if offer.author_id}
        barred += [Unit.barred.through(unit=unit, participant_id=author) for author in authors]
    Screen.objects.bulk_create(screens, work.BATCH)
    Unit.barred.through.objects.bulk_create(barred, work.BATCH)
    return study
