"""Building a study: sampling its items, and copying their texts."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from django.db import transaction
from django.db.models.functions import Length

from annotate.actions import inputs, work
from annotate.actions.metrics import merge_metrics
from annotate.actions.screens import add_screens
from annotate.designs import PILOT, Design
from annotate.designs.kinds.sentence import MAX_SENTENCES as MAX_SENTENCES  # Defined here in release 0.1.
from annotate.designs.plan import Origin as Origin
from annotate.designs.plan import StudyPlan as StudyPlan
from annotate.errors import Refused
from annotate.models import Addition, Article, Candidate, Corpus, Item, Pool, Result, Study, Unit
from annotate.models.inputs import Draw
from annotate.models.writing import Outcome
from annotate.queries import leakage, offers
from annotate.queries.draws import draw
from annotate.queries.item_lists import take_listed
from annotate.queries.offers import Lineup, Offer
from annotate.queries.recognisable import normalised
from annotate.queries.renamed import systems_by_name
from annotate.queries.summaries import current
from modelsvc import jobs

Plan = StudyPlan  # Its name in release 0.1.


@transaction.atomic
def create_study(corpus: Corpus, plan: StudyPlan) -> Study:
    """Create a draft study, which the researcher can preview and then open."""
    return build_study(corpus, plan)


def build_study(corpus: Corpus, plan: StudyPlan, draft: Study | None = None) -> Study:
    """Draw and store a plan's items, in a new study or an emptied `draft`. The caller holds a transaction."""
    if not plan.design.compares_systems:
        plan = replace(plan, systems=(), long_source=0, normalise=False)
    chosen, draw_record = choose_items(corpus, plan)
    if not chosen:
        raise Refused("These systems have no item in common on which their summaries differ.")
    population = draw_record.articles if draw_record.one_an_article else draw_record.requests
    study = _store(corpus, plan, chosen, population, draft)
    inputs.record(study, _with_plan(with_systems(draw_record, corpus, plan, chosen), plan))
    if plan.systems:
        start_scoring(study)
    return study


@transaction.atomic
def create_pilot(corpus: Corpus, size: int, experts: int, seed: int) -> Study:
    """A study in which experts judge a sample of the checked summaries, whatever their verdict."""
    checked = current(corpus).filter(declined=False).exclude(filter_verdict=Outcome.PENDING)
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


def choose_items(
    corpus: Corpus, plan: StudyPlan, taken: Collection[tuple[int, str, str]] = (), group: str = ""
) -> tuple[list[Lineup], Draw]:
    """The study's items with their texts, and the record of how they were chosen.

    A later draw passes over the requests that are `taken`, and may keep to one `group`.
    """
    design = plan.design
    prepare: Callable[[Lineup], Lineup | None]
    if design.compares_systems:
        if plan.long_source is not None and offers.REFERENCE in plan.systems:
            raise Refused("The reference cannot both stand in for long articles and be rated. Choose one.")
        found, prepare = (
            _population(corpus, plan),
            partial(_comparable, design=design, normalise=plan.normalise),
        )
        # Two requests on one article would look like one item, and have its plain summary rated twice.
        one_an_article = not any(page.show_control for page in design.pages)
    else:
        found = [Lineup(Offer(pk), {}) for pk in corpus.articles.order_by("pk").values_list("pk", flat=True)]
        prepare, one_an_article = partial(_with_passages, design=design), False
    articles_taken = {article for article, _, _ in taken} if one_an_article else set()
    found = [
        lineup
        for lineup in found
        if lineup.request.key not in taken
        and lineup.request.article_id not in articles_taken
        and group in ("", lineup.request.group)
    ]
    if plan.item_list:
        return take_listed(corpus, plan, found, one_an_article=one_an_article, prepare=prepare)
    return draw(found, plan.items, plan.seed, one_an_article=one_an_article, prepare=prepare)


def _with_plan(draw_record: Draw, plan: StudyPlan) -> Draw:
    return replace(
        draw_record,
        wanted=0 if plan.item_list else plan.items,
        normalised=plan.normalise,
        long_source=plan.long_source,
        among=None if plan.articles is None else sorted(plan.articles),
        design_with_practice=None if plan.practice else plan.design.to_json(),
    )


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
    if not plan.design.needs_control and any(_was_written_for(lineup) for lineup in controlled):
        # Writers' plain summaries are work of their own, and not the baseline of another request.
        return found
    if plan.item_list and not plan.design.needs_control:
        # The researcher may also list an article on which nothing was asked.
        asked_about = {lineup.request.article_id for lineup in controlled}
        return controlled + [lineup for lineup in found if lineup.request.article_id not in asked_about]
    return controlled or found


def _was_written_for(lineup: Lineup) -> bool:
    written = lineup.offers.get(offers.WRITERS)
    return bool(written and written.summary_id and written.key == lineup.request.key)


def _comparable(lineup: Lineup, design: Design, normalise: bool = False) -> Lineup | None:
    """The lineup with its texts, unless the design cannot tell identical summaries apart."""
    lineup = offers.with_texts(lineup)
    if normalise:
        lineup = normalised(lineup)
    distinct = len({tuple((offer.text or "").split()) for offer in lineup.offers.values()})
    if all(kind.can_compare(distinct, len(lineup.offers)) for kind in design.kinds):
        return lineup
    return None


def with_systems(draw_record: Draw, corpus: Corpus, plan: StudyPlan, chosen: Sequence[Lineup]) -> Draw:
    """Add what a reader must know about where the summaries came from."""
    uncontrolled = [
        name
        for name in plan.systems
        if any(lineup.offers[name].control != lineup.request.control for lineup in chosen)
    ]
    known = systems_by_name(corpus)
    generated = {name: known[name] for name in plan.systems if name in known and known[name].signature}
    results = dict(Result.objects.filter(system__in=generated.values()).values_list("system", "name"))
    models = {name: results[system.pk] for name, system in generated.items() if system.pk in results}
    trainings = leakage.trainings_named(corpus.project_id, models.values())
    trained_on = {}
    for name, model in models.items():
        seen = leakage.trained_on(trainings[model], corpus) if model in trainings else set()
        if count := sum(lineup.request.article_id in seen for lineup in chosen):
            trained_on[name] = count
    signatures = {name: system.signature for name, system in generated.items()}
    unanswered = {
        name: failed
        for name, keys in offers.unanswered(corpus, plan.systems).items()
        if (failed := sum(_could_be_drawn(key, plan) for key in keys))
    }
    draw_record = replace(
        draw_record,
        uncontrolled=uncontrolled,
        signatures=signatures,
        trained_on=trained_on,
        unanswered=unanswered,
        other_writers=offers.written_by_others(corpus, chosen),
    )
    if origin := plan.origin:
        return replace(
            draw_record, experiment=origin.experiment, task=origin.task, contenders=origin.contenders
        )
    return draw_record


def _could_be_drawn(key: tuple[int, str, str], plan: StudyPlan) -> bool:
    article, _, _ = key
    if plan.articles is not None and article not in plan.articles:
        return False
    return not plan.origin or key in plan.origin.requests


def _with_passages(lineup: Lineup, design: Design) -> Lineup:
    """Split the source into passages. They are stored, so a later sentence splitter cannot renumber them."""
    article = Article.objects.get(pk=lineup.request.article_id)
    passages = design.kinds[0].passages(article.reference or article.text)
    return Lineup(lineup.request, {name: Offer(article.pk, text=text) for name, text in passages.items()})


def _store(
    corpus: Corpus, plan: StudyPlan, chosen: Sequence[Lineup], population: int, draft: Study | None = None
) -> Study:
    design = plan.design if plan.practice else plan.design.without_practice()
    pool = draft.pool if draft else Pool(project=corpus.project, kind=Pool.Kind.RATING, lease_minutes=30)
    pool.answers_per_unit = plan.raters_per_item
    pool.units_per_person = plan.screens_per_rater
    pool.save()
    study = draft or Study(corpus=corpus, pool=pool)
    study.name = plan.name
    study.design_json = design.to_json()
    # A draft has its former design cached.
    vars(study).pop("design", None)
    study.systems = list(plan.systems)
    study.target = plan.target if design.has_target else ""
    study.seed = plan.seed
    study.population = population
    study.check_every = plan.check_every
    study.save()
    store_items(study, plan, chosen)
    return study


def long_articles(corpus: Corpus, plan: StudyPlan) -> set[int]:
    """The ids of the articles for which raters read the reference summary."""
    if plan.long_source is None:
        return set()
    articles = corpus.articles.exclude(reference="").annotate(size=Length("text"))
    return set(articles.filter(size__gt=plan.long_source).values_list("pk", flat=True))


def store_items(
    study: Study, plan: StudyPlan, chosen: Sequence[Lineup], addition: Addition | None = None
) -> None:
    """Copy the chosen texts into a study, after any items that it has, and make their screens."""
    long = long_articles(study.corpus, plan)
    items = [
        Item(
            study=study,
            number=number,
            addition=addition,
            article_id=request.article_id,
            control=request.control,
            value=request.value,
            group=request.group,
            use_reference=request.article_id in long,
        )
        for number, request in enumerate((lineup.request for lineup in chosen), study.items.count() + 1)
    ]
    Item.objects.bulk_create(items, work.BATCH)
    pairs = list(zip(items, chosen, strict=True))
    candidates = [
        Candidate(item=item, system=name, text=offer.text or "", summary_id=offer.summary_id)
        for item, lineup in pairs
        for name, offer in lineup.offers.items()
    ]
    Candidate.objects.bulk_create(candidates, work.BATCH)
    authors = {
        item.pk: {offer.author_id for offer in lineup.offers.values() if offer.author_id}
        for item, lineup in pairs
    }
    barred = [
        Unit.barred.through(unit=screen.unit, participant_id=author)
        for screen in add_screens(study, items)
        for author in authors[screen.item_id]
    ]
    Unit.barred.through.objects.bulk_create(barred, work.BATCH)
