"""What a campaign's chat model is asked: the task as a writer gets it."""

from collections.abc import Iterator

from django.db.models import QuerySet

from annotate.designs.instructions import length_rule
from annotate.models import Campaign, Task
from ctrlsum.chat.calls import Call

REQUESTS = {"topic": "Topic", "question": "Query", "entity": "Name"}


def unasked(campaign: Campaign) -> QuerySet[Task]:
    tasks = campaign.tasks.filter(chat_texts__isnull=True, dropped_because="")
    return tasks.select_related("article").defer("article__features").order_by("pk")


def calls_for(campaign: Campaign, task: Task) -> Iterator[Call]:
    """One for each box. A writer who cheats would leave out the instructions, which may forbid a chatbot."""
    for brief in task.briefs:
        asked = f"Summarize this article, in its language. {length_rule(campaign.summary_length)}"
        if brief.phrases:
            asked += f"\n{REQUESTS[task.control]}: {brief.phrases}"
        yield Call(asked, f"<article>\n{task.article.text}\n</article>")


def progress_of(campaign: Campaign) -> tuple[int, int]:
    """How many tasks the model has been asked, and for how many of their boxes it wrote nothing."""
    asked = campaign.tasks.filter(chat_texts__isnull=False, dropped_because="")
    blanks = [(texts or []).count("") for texts in asked.values_list("chat_texts", flat=True).iterator(1000)]
    return len(blanks), sum(blanks)
