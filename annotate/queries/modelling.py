"""What there is to train on, the systems on offer, and experiments' results."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from annotate.errors import Refused
from annotate.models import Article, ChatPreset, Corpus, Experiment, Member, Result, Training
from annotate.queries.chat import settings_named
from annotate.queries.summaries import accepted
from ctrlsum.registry import computed_on_use
from ctrlsum.systems.names import menu, read_name
from modelsvc import artifacts

BUILT_IN: dict[str, str]  # The name of the menu in release 0.1.
__getattr__ = computed_on_use(__name__, BUILT_IN=menu)

# A task is a control, and whether its value is taken from the reference.
TASKS = {
    "none": "No control",
    "entity": "Entity control",
    "length": "Length control",
    "topic": "Topic control",
    "contribution": "Contribution control",
    "purpose": "Purpose control",
    "oracle entity": "Oracle entities",
    "oracle length": "Oracle length",
    "oracle keywords": "Oracle keywords",
    "question": "Question control",
    "keywords": "Keyword control",
}
# These controls can be used only with uploaded requests, which give their values.
UPLOADED_ONLY = ("question", "keywords")
# The number of systems that the playground keeps loaded.
MAX_PLAYERS = 4


def system_choices(project_id: int) -> list[tuple[str, str]]:
    trained = (
        Training.objects.filter(project=project_id)
        .exclude(artifact=None)
        .order_by("pk")
        .values_list("name", flat=True)
    )
    chats = ChatPreset.objects.filter(project=project_id).order_by("pk").values_list("name", flat=True)
    return [
        *menu().items(),
        *((name, f"{name} (trained here)") for name in trained),
        *((name, f"{name} (chat model)") for name in chats),
    ]


def loadable(project_id: int, name: str) -> str:
    """The name for `ctrlsum.systems.load`: a training's becomes its folder, and keeps its options."""
    base, comma, options = name.partition(",")
    training = (
        Training.objects.filter(project=project_id, name=base.strip()).select_related("artifact").first()
    )
    return (
        f"{artifacts.folder(training.artifact)}{comma}{options}" if training and training.artifact else name
    )


def require_supported(project_id: int, systems: Sequence[str], controls: Collection[str]) -> None:
    """Refuse, before any job starts, a control that one of these systems does not support."""
    trained = set(Training.objects.filter(project=project_id).values_list("name", flat=True))
    for name in systems:
        if name.partition(",")[0].strip() in trained or settings_named(project_id, name):
            continue
        try:
            read_name(name).kind.require_controls(sorted(controls))
        except ValueError as error:
            raise Refused(f"Cannot use “{name}”: {error}") from error


def training_articles(corpus: Corpus) -> QuerySet[Article]:
    """The articles with a reference, outside the test split. Training holds out the validation ones."""
    return corpus.articles.exclude(reference="").exclude(split="test").order_by("pk")


def eligible(corpus: Corpus, tasks: Sequence[str], split: str) -> QuerySet[Article]:
    articles = corpus.articles.filter(split=split) if split else corpus.articles.all()
    if any(task.startswith("oracle") for task in tasks):
        articles = articles.exclude(reference="")
    if "topic" in tasks:
        on_request = accepted(corpus).exclude(submission__task__control="none")
        articles = articles.filter(pk__in=on_request.values("submission__task__article"))
    return articles


def results_by_task(experiment: Experiment) -> dict[str, list[Result]]:
    found = defaultdict(list)
    for result in experiment.results.select_related("system"):
        found[result.task].append(result)
    return {task: found[task] for task in TASKS if task in found}


def play_scope(member: Member) -> str:
    return f"playground:{member.pk}"
