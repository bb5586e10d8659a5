from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import ConfigDict

from annotate.actions.importer import KINDS
from annotate.actions.launching import MAX_INVITED
from annotate.designs import PRESETS
from annotate.formats.huggingface import LICENCES
from annotate.queries.modelling import TASKS, UPLOADED_ONLY

Name = Annotated[str, Field(min_length=1, max_length=300, pattern=r"^[^\x00-\x1f]*$")]


def _one_of(*values: str) -> Any:
    return Literal[values]


Kind, Licence = _one_of("", *KINDS), _one_of("", *LICENCES)
Task = _one_of(*(task for task in TASKS if task not in UPLOADED_ONLY))


class Named(Schema):
    id: int
    name: str


class JobOut(Schema):
    """`state` is queued, running, done, failed or cancelled."""

    id: int
    title: str
    state: str
    done: int
    total: int
    log: str
    error: str
    result: Any


class Started(Schema):
    """What was made, and the job that works on it."""

    id: int
    job_id: int | None


class ImportIn(Schema):
    corpus: Name = Field(max_length=100, description="Created if it is new.")
    kind: Kind = ""  # type: ignore[valid-type]
    map: list[Name] = Field([], max_length=30, description="OURS=THEIRS, such as article=story.")
    split: Literal["", "train", "validation", "test"] = ""
    system: Name | None = None
    sheet: str = Field("", max_length=100, description="Of a workbook, by its name or number.")
    header_row: int | None = Field(None, ge=1, le=10_000)
    encoding: str = Field("", max_length=40, description="Such as windows-1250. By default it is detected.")
    separator: str = Field("", max_length=20, description="comma, semicolon, tab, bar, or a character.")
    ignore: list[Name] = Field([], max_length=256, description="Columns to read as if they were not there.")
    where: list[Name] = Field([], max_length=30, description="COLUMN=VALUE: keep only these rows.")
    recode: list[Name] = Field([], max_length=100, description="WORD=NUMBER, such as Good=4.")


class ExperimentIn(Schema):
    systems: list[Name] = Field(["default"], min_length=1, max_length=9)
    tasks: list[Task] = Field(["none"], min_length=1, max_length=9)  # type: ignore[valid-type]
    articles: int = Field(10, ge=1, le=20_000)
    split: Literal["", "train", "validation", "test"] = ""
    bertscore: bool = False
    faithfulness: bool = False
    seed: int = Field(0, ge=0, lt=2**31)
    token_cap: int | None = Field(None, ge=1, le=10**10, description="Needed if a system is at an endpoint.")


class TrainingIn(Schema):
    name: Name = Field(max_length=100)
    preset: Literal["quick", "paper"] = "quick"
    settings: list[Name] = Field([], max_length=50, description="NAME=VALUE, such as steps=500.")


class ResultOut(Schema):
    name: str
    task: str
    figures: dict[str, Any]
    system_signature: str = Field(alias="system.signature")
    signature: str


class ReleaseIn(Schema):
    licence: Licence = ""  # type: ignore[valid-type]
    with_text: bool = True
    creator: str | None = Field(None, description="Names, with semicolons. By default, the last release's.")
    url: str | None = Field(None, description="Where it will be published. By default, the last release's.")


class ReleaseOut(Started):
    version: int
    manifest: dict[str, Any] | None = Field(None, alias="artifact.manifest")


class Strict(Schema):
    """A misspelt field is refused. If it were ignored, people would be sent work that nobody meant."""

    model_config = ConfigDict(extra="forbid")


class JudgeIn(Strict):
    model: Name = Field(description="One of the project's chat models, or a name such as chat:llama3:8b.")
    name: str = Field("", max_length=100)
    further_items: int = Field(300, ge=0, le=10_000, description="Beyond the study's, for the judge alone.")
    token_cap: int | None = Field(None, ge=1, le=10**10, description="Needed for a model at an endpoint.")
    questions: dict[Name, Name] = Field({}, description="For an imported study: what to ask, by criterion.")


class PeopleIn(Strict):
    names: list[Name] = Field(min_length=1, max_length=MAX_INVITED)


class RatersIn(PeopleIn):
    panel: str = Field("", description="Such as expert. Panels are reported apart.")
    first_come: bool = Field(False, description="Each rates whatever is free, and not an even share.")


class StudyIn(Strict):
    """Give `preset` or `design`. The fields from `name` to `normalise` override either."""

    preset: str = Field("", max_length=100, description=f"One of: {', '.join(PRESETS)}.")
    design: str = Field("", description="The text of a design file.")
    name: Name | None = None
    systems: list[Name] | None = Field(None, max_length=100, description="By default, all with outputs.")
    target: Name | None = Field(None, description="In a forced choice, the system that is the right answer.")
    items: int | None = None
    raters_per_item: int | None = None
    seed: int | None = None
    normalise: bool | None = Field(None, description="Give all summaries one casing and spacing.")
    raters: list[Name] = Field([], max_length=MAX_INVITED, description="Names to make links for.")
    panel: str = ""
    first_come: bool = False
    open: bool = Field(False, description="Otherwise it is a draft.")


class CampaignIn(Strict):
    """Give `preset` or `design`. The fields from `name` to `no_request` override either."""

    preset: str = Field("", max_length=100, description="The check policy: default, paper or custom.")
    design: str = Field("", description="The text of a design file.")
    name: Name | None = None
    articles: int | None = Field(None, description="At most this many, drawn at random.")
    writers_per_article: int | None = None
    seed: int | None = None
    summaries_per_article: int | None = Field(None, description="By default, one for each of its requests.")
    sentences: str = Field("", max_length=20, description='The length, such as "3", "3+" or "2-4".')
    words: str = Field("", max_length=20, description='Such as "40-60", in place of `sentences`.')
    forbid_pasting: bool = False
    aspects: list[str] = Field([], max_length=1000, description="To be asked of every article.")
    column: str = Field("", max_length=100, description="A column of the articles' file, with requests.")
    kind: str = Field("", max_length=20, description="What the column holds: topic, question or entity.")
    no_request: bool = Field(False, description="Ask for a plain summary.")
    writers: list[Name] = Field([], max_length=MAX_INVITED, description="Names to make links for.")
    open: bool = Field(False, description="Otherwise it stays a draft.")


class Status(Named):
    """`state` is draft, open or closed. `done` and `wanted` count screens, or a campaign's tasks."""

    state: str
    done: int
    wanted: int


class PersonalLinkOut(Schema):
    name: str
    panel: str
    pseudonym: str
    url: str


class Links(Schema):
    shared: str | None = Field(description="For strangers. A study has one only if it recruits a crowd.")
    personal: list[PersonalLinkOut]


class Created(Links, Status):
    cautions: list[str] = []
