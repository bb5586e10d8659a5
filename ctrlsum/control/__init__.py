"""What a summary is asked to do, and how an article is prepared for it. Loads no model."""

from ctrlsum.control.entity import choose_entities, focus, mentions
from ctrlsum.control.oracle import oracle_keywords, oracle_value
from ctrlsum.control.request import CONTROLS, Request, length_bucket

__all__ = [
    "CONTROLS",
    "Request",
    "choose_entities",
    "focus",
    "length_bucket",
    "mentions",
    "oracle_keywords",
    "oracle_value",
]
