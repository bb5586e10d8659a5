"""The search for a summary that names the entities."""

from collections.abc import Callable

from ctrlsum.control import Request, focus
from ctrlsum.control.entity import named_in, spelling
from ctrlsum.guard.absence import absent_entities
from ctrlsum.metrics.overlap import copied_whole
from ctrlsum.neural.generation import Decoding
from ctrlsum.systems.reader import ModelInput

ENTITY = Decoding(keep=4, min_tokens=18, max_tokens=60)


def for_entities(request: Request, source: Callable[[str], str]) -> ModelInput:
    """The input for an entity request.

    `source` is given the sentences that name the entities, which may be none, and returns what the model
    reads.
    """
    names = [spelling(request.article, entity) or entity for entity in request.entities]
    passage = focus(request.article, request.entities)

    def merit(text: str) -> tuple[float, ...]:
        return len(named_in(text, names)), not copied_whole(request.article, text)

    note = absent_entities(request.article, request.entities)
    return ModelInput(source(passage), ENTITY, merit, note, names=names, passage=passage)
