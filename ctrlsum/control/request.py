from dataclasses import dataclass

CONTROLS = ("none", "entity", "length", "keywords", "topic", "question", "contribution", "purpose")


@dataclass(frozen=True)
class Request:
    """An article to summarize. `value` is what the control needs, such as the entity."""

    article: str
    control: str = "none"
    value: str = ""
