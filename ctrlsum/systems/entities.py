"""The search for a summary that names the entities."""

from collections.abc import Callable

from ctrlsum.control import Request, focus
from ctrlsum.control.entity import spelling
from ctrlsum.guard.absence import absent_entities
from ctrlsum.metrics.overlap import copied_whole
from ctrlsum.neural.generation import Decoding
from ctrlsum.systems.reader import Reading

ENTITY = Decoding(keep=4, min_tokens=18, max_tokens=60)


def for_entities(request: Request, source: Callable[[str], str]) -> Reading:
    """`source` makes what the model reads from the sentences that name the entities, if there are any."""
    names = [spelling(request.article, entity) or entity for entity in request.entities]
    passage = focus(request.article, request.entities)

    def merit(text: str) -> tuple[float, ...]:
        return sum(name in text for name in names), not copied_whole(request.article, text)

    note = absent_entities(request.article, request.entities)
    return Reading(source(passage), ENTITY, merit, note, names=names, passage=passage)
