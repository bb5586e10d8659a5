"""A campaign's whole design as a TOML file that people can read and edit. docs/collecting.md has its keys."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import Field, ValidationError

from annotate.designs import campaign_plan, rules
from annotate.designs.campaign_plan import CampaignPlan, ListedTask, ListedTopic, length_of
from annotate.designs.own_requests import OwnRequests, aspects_in, distinct
from annotate.errors import Refused
from annotate.formats.design_toml import Table, inline, load, problems, prose, text_field
from annotate.formats.newts import MAX_WORDING
from ctrlsum.checks import Policy, Rule
from ctrlsum.checks.case import MAX_SUMMARIES
from ctrlsum.checks.catalogue import CHECK_KINDS
from ctrlsum.checks.policy import standard_policies
from ctrlsum.checks.rule import Verdict

# Room for about 300,000 articles.
MAX_CHARACTERS = 25_000_000
HEADING = "The design of a writing campaign, for sumlab. To run it, import this file under Write."
# The fields that a file and a `CampaignPlan` have in common.
PLAN_FIELDS = (
    "name",
    "writers_per_article",
    "summaries_per_article",
    "tasks_per_writer",
    "lease_minutes",
    "forbid_pasting",
    "record_growth",
    "instructions",
)


class RuleTable(Table):
    flag_at: float | None = None
    on_flag: Verdict = "review"
    fail_at: float | None = None
    on_fail: Verdict = "reject"


class PolicyTable(Table):
    """Without rules, `name` chooses one of the policies that come with sumlab."""

    name: Annotated[str, text_field(50, 1)] = "default"
    lda_only: bool = False
    ignored: list[Annotated[str, text_field(50)]] = Field(default=[], max_length=100)
    rules: dict[str, RuleTable] | None = None


class TopicTable(Table):
    id: int = Field(ge=0, lt=10**9)
    words: Annotated[str, text_field(MAX_WORDING, 1)]
    phrases: Annotated[str, text_field(MAX_WORDING, 1)]
    sentence: Annotated[str, text_field(MAX_WORDING)] = ""


class TaskTable(Table):
    article: Annotated[str, text_field(200, 1)] | int
    topics: list[int] = Field(default=[], min_length=1, max_length=2)
    requests: list[Annotated[str, text_field(MAX_WORDING, 1)]] = Field(default=[], max_length=MAX_SUMMARIES)


class RequestsTable(Table):
    source: Literal["aspects", "column", "none", "listed"]
    aspects: list[Annotated[str, text_field(MAX_WORDING)]] = Field(default=[], max_length=1000)
    suggested_only: bool = False
    column: Annotated[str, text_field(100)] = ""
    kind: Literal["", "topic", "question", "entity"] = ""


class LengthTable(Table):
    unit: Literal["sentences", "words"] = "sentences"
    least: int = 1
    most: int | None = None


class DrawTable(Table):
    source: Literal["selection", "imported"] = "selection"
    articles: int | None = Field(default=None, ge=1, le=10**6)
    only_new: bool = False
    seed: int = Field(default=0, ge=0, lt=2**31)


class CampaignFile(Table):
    format: Literal[1] = 1
    name: Annotated[str, text_field(100, 1)]
    writers_per_article: int = Field(default=1, ge=1, le=campaign_plan.MAX_WRITERS_PER_ARTICLE)
    tasks_per_writer: int | None = Field(default=None, ge=1, le=10**6)
    lease_minutes: int = Field(default=60, ge=1, le=campaign_plan.MAX_LEASE_MINUTES)
    instructions: Annotated[str, text_field(campaign_plan.MAX_INSTRUCTIONS, 1)] | None = None
    summaries_per_article: int | None = Field(default=None, ge=1, le=campaign_plan.MAX_SUMMARIES_PER_ARTICLE)
    forbid_pasting: bool = False
    record_growth: bool = False
    requests: RequestsTable | None = None
    length: LengthTable = LengthTable(least=3)
    tasks: list[TaskTable] | None = Field(default=None, min_length=1)
    draw: DrawTable | None = None
    policy: PolicyTable = PolicyTable()
    topics: list[TopicTable] = Field(default=[], max_length=2000)


TABLES = (CampaignFile, DrawTable, TaskTable, RequestsTable, LengthTable, TopicTable, PolicyTable, RuleTable)


def write_campaign(plan: CampaignPlan) -> str:
    """Every choice is written out, so that the file means the same after a default changes."""
    data: dict[str, Any] = {"format": 1}
    for name in PLAN_FIELDS:
        if getattr(plan, name) not in (None, ""):
            data[name] = prose(getattr(plan, name))
    # tomlkit takes time that grows with the square of a list's length, so each task is written by itself.
    tasks = "".join(f"    {inline(_task_entry(task)).as_string()},\n" for task in plan.tasks)
    head = tomlkit.dumps(data) + (f"tasks = [\n{tasks}]\n" if tasks else "")
    tables: dict[str, Any] = {}
    if not plan.tasks:
        source = "imported" if plan.imported_pairs else "selection"
        draw = DrawTable(source=source, articles=plan.articles, only_new=plan.only_new, seed=plan.seed)  # type: ignore[arg-type]
        tables["draw"] = draw.model_dump(exclude_none=True)
    if plan.own_requests:
        tables["requests"] = {name: value for name, value in asdict(plan.own_requests).items() if value}
    tables["length"] = {name: value for name, value in asdict(plan.length).items() if value}
    tables["policy"] = _policy_table(plan.policy)
    if topics := {topic.id: topic for task in plan.tasks for topic in task.topics}:
        tables["topics"] = [asdict(topics[each]) for each in sorted(topics)]
    return f"# {HEADING}\n\n{head}\n{tomlkit.dumps(tables)}"


def _task_entry(task: ListedTask) -> dict[str, Any]:
    if task.topics:
        return {"article": task.article, "topics": [topic.id for topic in task.topics]}
    if task.requests:
        return {"article": task.article, "requests": list(task.requests)}
    return {"article": task.article}


def _policy_table(policy: Policy) -> dict[str, Any]:
    rule_tables = {
        name: inline(RuleTable(**asdict(rule)).model_dump()) for name, rule in policy.rules.items()
    }
    ignored = list(policy.ignored or ())
    return {"name": policy.name, "lda_only": policy.lda_only, "ignored": ignored, "rules": rule_tables}


def read_campaign(text: str) -> CampaignPlan:
    """The plan that a file describes. Raises `Refused`, with the place and the cause."""
    data = load(text, MAX_CHARACTERS)
    if data.keys() & {"rubric", "screens", "systems"}:
        raise Refused("This is the design of a rating study, and not of a campaign. Import it under Design.")
    try:
        file = CampaignFile.model_validate(data)
    except ValidationError as error:
        raise Refused(problems(error, TABLES)) from error
    if not file.name.strip() or not file.name.isprintable():
        raise Refused("name: A campaign needs a name of printable characters, on one line.")
    if file.tasks and file.draw:
        raise Refused("Give either 'tasks', or a [draw] that chooses them.")
    if file.topics and not file.tasks:
        raise Refused("The [[topics]] are used only by 'tasks'. List the tasks, or remove the topics.")
    draw = file.draw or DrawTable()
    with rules.at("policy"):
        policy = _policy(file.policy)
    with rules.at("length"):
        length = length_of(**file.length.model_dump())
    with rules.at("requests"):
        own = _own_requests(file)
    plan = CampaignPlan(
        policy=policy,
        imported_pairs=draw.source == "imported",
        tasks=_own_tasks(file, own) if own else _tasks(file),
        own_requests=own,
        length=length,
        **draw.model_dump(exclude={"source"}),
        **{name: getattr(file, name) for name in PLAN_FIELDS},
    )
    return replace(plan, instructions=file.instructions or "")


def _own_requests(file: CampaignFile) -> OwnRequests | None:
    table = file.requests
    if table is None:
        return OwnRequests("listed") if any(task.requests for task in file.tasks or ()) else None
    if file.topics or (file.draw and file.draw.source == "imported"):
        raise Refused("A campaign has either its own requests or a model's topics. Remove one of them.")
    if table.source != "aspects" and (table.aspects or table.suggested_only):
        raise Refused("'aspects' and 'suggested_only' go with source = \"aspects\".")
    if (table.source == "column") != bool(table.column):
        raise Refused("'column' and source = \"column\" go together.")
    if table.source == "listed" and not file.tasks:
        raise Refused("source = \"listed\" needs 'tasks'.")
    aspects = aspects_in(table.aspects) if table.source == "aspects" else ()
    return OwnRequests(table.source, aspects, table.suggested_only, table.column, table.kind)


def _own_tasks(file: CampaignFile, own: OwnRequests) -> tuple[ListedTask, ...]:
    tasks: dict[ListedTask, int] = {}
    for number, entry in enumerate(file.tasks or (), 1):
        requests = tuple(distinct(entry.requests))
        if entry.topics:
            raise Refused(
                f"tasks {number}: This campaign has its own requests, so a task cannot have 'topics'."
            )
        if len(requests) < len(entry.requests):
            raise Refused(f"tasks {number}: One of its requests is empty, or is there twice.")
        if own.source == "none" and requests:
            raise Refused(f'tasks {number}: It has requests, but their source is "none".')
        if own.source != "none" and not requests:
            raise Refused(f"tasks {number}: It needs 'requests'.")
        _add(tasks, ListedTask(str(entry.article), requests=requests), number)
    return tuple(tasks)


def _add(tasks: dict[ListedTask, int], task: ListedTask, number: int) -> None:
    if tasks.setdefault(task, number) != number:
        raise Refused(f"tasks {number}: It repeats task {tasks[task]}. Raise 'writers_per_article'.")


def _policy(table: PolicyTable) -> Policy:
    standard = standard_policies()
    if table.rules is None:
        if table.name not in standard or table.model_fields_set - {"name"}:
            raise Refused(f"List its [policy.rules], or give only a name: {', '.join(standard)}.")
        return standard[table.name]
    for name in [*table.rules, *table.ignored]:
        if name not in CHECK_KINDS:
            raise Refused(f"No check named “{name[:50]}” is installed. There are: {', '.join(CHECK_KINDS)}.")
        if name in table.rules and name in table.ignored:
            raise Refused(f"The check “{name}” has a rule, and is also listed as ignored.")
    policy_rules = {name: Rule(**rule.model_dump()) for name, rule in table.rules.items()}
    for name, rule in policy_rules.items():
        for field, problem in rule.problems(CHECK_KINDS[name].highest_threshold).items():
            raise Refused(f"{name}, {field}: {problem}")
    policy = Policy(table.name, policy_rules, table.lda_only, table.ignored)
    if table.name in standard and policy != standard[table.name]:
        # A dataset card gives the policy's name, which must not stand for other rules than these.
        return Policy("custom", policy_rules, table.lda_only, table.ignored)
    return policy


def _tasks(file: CampaignFile) -> tuple[ListedTask, ...]:
    topics: dict[int, ListedTopic] = {}
    for table in file.topics:
        if table.id in topics:
            raise Refused(f"topics: Two have the id {table.id}.")
        if not table.words.strip(", \t\n") or not table.phrases.strip():
            raise Refused(f"topics: Topic {table.id} needs words and phrases.")
        topics[table.id] = ListedTopic(**table.model_dump())
    tasks: dict[ListedTask, int] = {}
    for number, entry in enumerate(file.tasks or (), 1):
        if not entry.topics:
            raise Refused(f"tasks {number}: It needs 'topics' or 'requests'.")
        for each in entry.topics:
            if each not in topics:
                raise Refused(f"tasks {number}: None of the [[topics]] has the id {each}.")
        if len(set(entry.topics)) < len(entry.topics):
            raise Refused(f"tasks {number}: An article needs two different topics.")
        _add(tasks, ListedTask(str(entry.article), tuple(topics[each] for each in entry.topics)), number)
    return tuple(tasks)
