"""What a summary is asked to do, and how an article is prepared for it."""

from ctrlsum.control.entity import choose_entities, focus, mentions
from ctrlsum.control.request import CONTROLS, Request

__all__ = ["CONTROLS", "Request", "choose_entities", "focus", "mentions"]
