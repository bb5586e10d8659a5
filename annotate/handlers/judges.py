"""The job in which a chat model answers a study's screens."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from annotate.actions.chat_calls import client_for
from annotate.actions.imports import batches
from annotate.actions.judges import store_answers
from annotate.designs import Question, judging
from annotate.errors import Refused
from annotate.models import Judge, JudgedItem, Judgement
from annotate.queries.judge_answers import FAILED, judgements, scored
from annotate.queries.judges import Showing, showings
from ctrlsum.chat import ChatClient, ChatError
from ctrlsum.chat.calls import Reply
from modelsvc.runner import JobError, Run

# Asking again would not help after these.
FINAL = ("refused", "too_long")
# An attempt stops after this many items if the judge has never given an answer that counts.
TRIAL_ITEMS = 8


def run_judge(run: Run, judge_id: int) -> None:
    """Answers are stored batch by batch, and every reply is cached, so another attempt does what is left."""
    if not (judge := Judge.objects.filter(pk=judge_id).first()):
        return
    allowance = getattr(judge, "allowance", None)
    if allowance and allowance.cap is None:
        raise JobError("It has been given more items, and waits for a cap on its page.")
    total, left = (
        judge.items.count(),
        list(judge.items.filter(done=False).order_by("turn").values_list("pk", flat=True)),
    )
    done = done_before = total - len(left)
    try:
        client = client_for(judge.settings, judge.study.corpus.project_id, allowance)
        client.check_in = lambda: run.progress(done, total)
        for ids in batches(left, 2 * client.backend.parallel):
            if done - done_before >= TRIAL_ITEMS:
                _require_an_answer(judge)
            items = judge.items.filter(pk__in=ids).select_related("article").defer("article__features")
            _judge(run, judge, client, list(items.order_by("turn")))
            done += len(ids)
            run.progress(done, total)
    except (ChatError, Refused) as error:
        raise JobError(str(error)) from None


def _require_an_answer(judge: Judge) -> None:
    if scored(judge).exists() or not (last := judgements(judge).order_by("pk").last()):
        return
    quoted = f": “{last.reason[:200]}”" if last.reason else "."
    raise JobError(
        "It was stopped to save your tokens, because none of its answers so far could be used. On the last "
        f"question it {FAILED[last.failure]}{quoted} Use another model or other settings, or try again to "
        "go on with the next items."
    )


def _judge(run: Run, judge: Judge, client: ChatClient, items: Sequence[JudgedItem]) -> None:
    shown = [(item, showing) for item in items for showing in showings(judge, item)]
    calls = [judging.call_for(judge.design, showing.sheet) for _, showing in shown]
    rows: dict[int, list[Judgement]] = defaultdict(list)
    keys: dict[int, list[str]] = defaultdict(list)
    unanswered = []
    for (item, showing), call, reply in zip(shown, calls, client.ask(calls), strict=True):
        keys[item.pk].append(client.key(call))
        answers = {} if reply.failure else judging.read_answers(showing.sheet, reply.text)
        for question in showing.sheet.questions:
            if question.name in answers or reply.failure in FINAL:
                rows[item.pk] += _rows(item, showing, question, answers.get(question.name), reply)
            else:
                unanswered.append((item, showing, question))
    calls = [
        judging.second_call(judge.design, showing.sheet, question) for _, showing, question in unanswered
    ]
    for (item, showing, question), call, reply in zip(unanswered, calls, client.ask(calls), strict=True):
        keys[item.pk].append(client.key(call))
        said = None if reply.failure else judging.read_second_answer(question, reply.text)
        rows[item.pk] += _rows(item, showing, question, said, reply, asked_again=True)
    with run.step():
        for item in items:
            store_answers(item, rows[item.pk], keys[item.pk])


def _rows(
    item: JudgedItem,
    showing: Showing,
    question: Question,
    said: judging.Said | None,
    reply: Reply,
    *,
    asked_again: bool = False,
) -> Iterator[Judgement]:
    """Unblind one answer. A reply that is no answer is kept in place of the reason."""
    position = question.position or 1
    for system in showing.systems[position - 1]:
        yield Judgement(
            item=item,
            criterion=question.criterion.name,
            system=system,
            against="" if question.position else showing.systems[1][0],
            position=position,
            value=said.answer if said else None,
            failure="" if said else reply.failure or "unreadable",
            reason=said.reason if said else reply.text[: judging.MAX_REASON],
            asked_again=asked_again,
            short_read=reply.short_read,
            served_model=reply.model,
        )
