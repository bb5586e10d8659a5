from typing import Annotated, Any, Literal

from ninja import Field, Schema

from annotate.actions.importer import KINDS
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
    seed: int = Field(0, ge=0, lt=2**31)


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


class ReleaseOut(Started):
    version: int
    manifest: dict[str, Any] | None = Field(None, alias="artifact.manifest")
