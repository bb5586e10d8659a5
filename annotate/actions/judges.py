"""Giving a study to a model judge, and storing what it answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet

from annotate.actions import studies, work
from annotate.actions.chat_calls import client_for, set_cap
from annotate.actions.projects import log
from annotate.designs import PILOT, Design, judging
from annotate.designs.schedule import Schedule, subset_from_text
from annotate.errors import Refused
from annotate.models import Allowance, Candidate, ChatReply, Judge, JudgedItem, Judgement, Screen, Study
from annotate.models.chat import ChatSettings
from annotate.queries.chat import Quote, needs_cap
from annotate.queries.judges import Key, design_for, imported_scales, is_stale, showings, study_digest
from annotate.queries.plans import plan_of
from ctrlsum.chat.calls import MAX_REPLY_TOKENS
from modelsvc import jobs
from modelsvc.models import Job

MAX_FURTHER_ITEMS = 10_000
MAX_JUDGES = 30
NOTHING_TO_ASK = "A judge answers scales, yes or no, and side by side. This study asks it none of those."


@transaction.atomic
def create(
    study: Study,
    name: str,
    settings: ChatSettings,
    further_items: int,
    user: User | None,
    questions: dict[str, str] | None = None,
) -> Judge:
    """A judge of the study's items and of further ones. One at an endpoint waits for `allow`."""
    study = locked(study)
    design = design_for(study, questions)
    if not design.criteria and study.is_imported and (names := imported_scales(study)):
        raise Refused(f"An imported study has no rubric. Say what to ask for one of: {', '.join(names)}.")
    if not design.criteria:
        raise Refused(NOTHING_TO_ASK)
    if not Candidate.objects.filter(item__study=study).exclude(text="").exists():
        raise Refused("This study has no summaries to show a judge.")
    settings = _for_judging(settings, design, study)
    judge = new_judge(study, name, design, chat=asdict(settings))
    model = client_for(settings, study.corpus.project_id).signature
    judge.signature = f"judge|{model}|rubric:{judge.study_digest[:8] or 'typed'}|v:{judging.VERSION}"
    judge.save(update_fields=["signature"])
    if settings.endpoint:
        Allowance.objects.create(judge=judge)
    log(study.corpus.project_id, user, "added a judge", f"“{name}”, to “{study.name}”")
    return _with_more_items(judge, further_items)


def _for_judging(settings: ChatSettings, design: Design, study: Study) -> ChatSettings:
    """A judge has its own prompt, and needs room in its reply for every answer on a screen."""
    shown = len(study.systems)
    answers = max(
        sum(shown if each.kind.about_each_text else 1 for each in page.criteria) for page in design.pages
    )
    room = min(MAX_REPLY_TOKENS, max(settings.max_tokens, judging.TOKENS_PER_ANSWER * answers))
    return replace(settings, max_tokens=room, prompts={})


def is_run_by(judge: Judge, settings: ChatSettings) -> bool:
    return judge.settings == _for_judging(settings, judge.design, judge.study)


def locked(study: Study) -> Study:
    """The study as it is now. Nobody can edit it, or add a judge to it, until this transaction ends."""
    work.lock_pool(study.pool_id)
    study = Study.objects.get(pk=study.pk)
    if study.design.key == PILOT.key:
        raise Refused("A pilot tests the checks against people, so it takes no model judge.")
    return study


def new_judge(study: Study, name: str, design: Design, **fields: object) -> Judge:
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise Refused("A judge's name has 1 to 100 printable characters.")
    if study.judges.filter(name__iexact=name).exists():
        raise Refused(
            f"This study already has a judge named “{name}”. Choose another name, or delete that one."
        )
    if study.judges.count() >= MAX_JUDGES:
        raise Refused(f"A study can have {MAX_JUDGES} judges.")
    return study.judges.create(
        name=name, design_json=design.to_json(), study_digest=study_digest(study), **fields
    )


@transaction.atomic
def extend(judge: Judge, further_items: int, user: User | None) -> Judge:
    """Give a judge the items that the study has gained, and some further ones. It needs a cap again."""
    locked(judge.study)
    judge = Judge.objects.get(pk=judge.pk)
    if not judge.chat or (judge.job and judge.job.active):
        raise Refused("Only a judge that ran here, and has stopped, can be given more items.")
    if is_stale(judge):
        raise Refused("The draft has changed since this judge was added. Add it again instead.")
    before = judge.items.count()
    Allowance.objects.filter(judge=judge).update(cap=None)
    judge = _with_more_items(judge, further_items)
    if judge.items.count() == before:
        raise Refused("This judge already has every item that the study's systems can be compared on.")
    log(judge.study.corpus.project_id, user, "gave a judge more items", judge.name)
    return judge


@transaction.atomic
def allow(judge: Judge, cap: int, user: User | None) -> Judge:
    """Give a judge its cap on tokens, and start it or let it go on."""
    locked(judge.study)
    judge = Judge.objects.get(pk=judge.pk)
    if is_stale(judge):
        raise Refused("The draft has changed since this judge was added. Add it again instead.")
    project_id = judge.study.corpus.project_id
    if judge.settings.endpoint:
        set_cap(judge.allowance, cap, [judge.settings], project_id, user)
        log(project_id, user, "set a cap", f"{cap:,} tokens, for the judge “{judge.name}”")
    return _started(judge)


@transaction.atomic
def create_within_cap(
    study: Study,
    name: str,
    settings: ChatSettings,
    further_items: int,
    cap: int | None,
    user: User | None,
    questions: dict[str, str] | None = None,
) -> Judge:
    """For a program. If the judge needs a cap and has none, the refusal gives its estimate."""
    judge = create(study, name, settings, further_items, user, questions)
    if not settings.endpoint:
        return judge
    if cap is None:
        raise Refused(needs_cap([quote(judge)]))
    return allow(judge, cap, user)


def quote(judge: Judge) -> Quote:
    """For the items that are left. A question that has to be put again costs more."""
    items = judge.items.filter(done=False).select_related("article").defer("article__features")
    calls = (
        judging.call_for(judge.design, each.sheet)
        for item in items.iterator(200)
        for each in showings(judge, item)
    )
    return Quote(
        judge.name, judge.settings, client_for(judge.settings, judge.study.corpus.project_id).estimate(calls)
    )


def _started(judge: Judge) -> Judge:
    if judge.job and judge.job.state != Job.State.DONE:
        jobs.retry(judge.job)
    elif judge.items.filter(done=False).exists():
        title = f"“{judge.name}” judges “{judge.study.name}”"
        judge.job = jobs.enqueue("judge", title=title, scope=judge.study.corpus.scope, judge_id=judge.pk)
        judge.save(update_fields=["job"])
    return judge


def _with_more_items(judge: Judge, further_items: int) -> Judge:
    if not 0 <= further_items <= MAX_FURTHER_ITEMS:
        raise Refused(f"A judge takes up to {MAX_FURTHER_ITEMS:,} further items at a time.")
    had: set[Key] = set(judge.items.values_list("article", "control", "value"))
    items = [
        item for item in copies_of_items(judge) if (item.article_id, item.control, item.value) not in had
    ]
    if further_items and not judge.study.is_imported:
        taken = had | set(judge.study.items.values_list("article", "control", "value"))
        items += _drawn(judge, further_items, taken)
    store_items(judge, items)
    return judge if judge.settings.endpoint else _started(judge)


def store_items(judge: Judge, items: Sequence[JudgedItem]) -> None:
    last = judge.items.aggregate(last=Max("turn", default=-1))["last"]
    for turn, item in enumerate(items, last + 1):
        item.turn = turn
    JudgedItem.objects.bulk_create(items, work.BATCH)


def copies_of_items(judge: Judge) -> Iterator[JudgedItem]:
    """The study's items that still count, each with the screens that people get."""
    study, pages = judge.study, [number for number, page in enumerate(judge.design.pages) if page.criteria]
    texts: dict[int, dict[str, str]] = defaultdict(dict)
    summaries = Candidate.objects.filter(item__study=study).exclude(system="")
    for item_id, system, text in summaries.values_list("item", "system", "text"):
        texts[item_id][system] = text
    screens: dict[int, list[list[object]]] = defaultdict(list)
    real = Screen.objects.filter(item__study=study, role=Screen.Role.REAL, unit__withdrawn=False)
    for item_id, page, subset in real.order_by("pk").values_list("item", "page", "subset"):
        shown = [study.systems[place] for place in subset_from_text(subset)] if subset else []
        # An imported study has one screen for each item, whatever its criteria.
        screens[item_id] += [[number, shown] for number in pages if study.is_imported or number == page]
    for item in study.items.order_by("number"):
        if item.pk in screens:
            asked = {name: getattr(item, name) for name in ("article_id", "control", "value", "group")}
            yield JudgedItem(
                judge=judge,
                use_reference=item.use_reference,
                texts=texts[item.pk],
                screens=screens[item.pk],
                **asked,
            )


def _drawn(judge: Judge, size: int, taken: set[Key]) -> Iterator[JudgedItem]:
    """Items drawn as the study's were, so that the study's are a random sample of all the judge's."""
    study = judge.study
    plan = plan_of(study)
    if plan.item_list or not study.population:
        return
    seed = (study.seed + len(taken)) % 2**31
    chosen, _ = studies.choose_items(study.corpus, replace(plan, items=size, seed=seed), taken)
    long = studies.long_articles(study.corpus, plan)
    schedules: dict[tuple[int, str], Schedule] = defaultdict(lambda: Schedule(len(study.systems), seed))
    for lineup in chosen:
        request, texts = lineup.request, {name: offer.text or "" for name, offer in lineup.offers.items()}
        plain = [" ".join(texts[name].split()) for name in study.systems]
        screens = []
        for number, page in enumerate(study.design.pages):
            if not judge.design.pages[number].criteria:
                continue
            subsets: Sequence[Sequence[int]] = [()]
            if dealt := page.subsets_dealt(len(study.systems)):
                subsets = schedules[number, request.group].deal(plain, *dealt)
            screens += [[number, [study.systems[place] for place in subset]] for subset in subsets]
        yield JudgedItem(
            judge=judge,
            article_id=request.article_id,
            control=request.control,
            value=request.value,
            group=request.group,
            use_reference=request.article_id in long,
            texts=texts,
            screens=screens,
        )


def store_answers(item: JudgedItem, judgements: Sequence[Judgement], calls: Sequence[str]) -> None:
    """Call this in one of the job's steps. An item that has been erased meanwhile takes its replies along."""
    if JudgedItem.objects.filter(pk=item.pk, done=False).update(done=True, calls=list(calls)):
        Judgement.objects.bulk_create(judgements, work.BATCH)
    elif not JudgedItem.objects.filter(pk=item.pk).exists():
        ChatReply.objects.filter(key__in=calls).delete()


def erase_items(items: QuerySet[JudgedItem], texts: set[str]) -> None:
    """Delete those that show one of these texts, with the judge's answers, which may quote them."""
    for item in items.only("texts", "calls"):
        if texts & set(item.texts.values()):
            ChatReply.objects.filter(key__in=item.calls).delete()
            item.delete()


@transaction.atomic
def delete(judge: Judge, user: User | None) -> None:
    """Its job stops at its next step. Its replies stay cached, so adding it again costs nothing."""
    log(judge.study.corpus.project_id, user, "deleted", f"the judge “{judge.name}” of “{judge.study.name}”")
    Job.objects.filter(kind="judge", params__judge_id=judge.pk).delete()
    judge.delete()
