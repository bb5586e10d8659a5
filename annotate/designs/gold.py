"""When a rater gets each gold item."""

import random
from collections.abc import Mapping
from dataclasses import dataclass

from annotate.designs.design import Design
from annotate.designs.sheet import Sheet


@dataclass(frozen=True)
class GoldItem:
    """A gold item's place in its design. Both numbers count from 0."""

    page: int
    number: int

    def sheet(self, design: Design) -> Sheet:
        page = design.pages[self.page]
        return Sheet.of_exercise(page, page.gold[self.number])


def tally_name(page: int) -> str:
    """The name under which `Enrolment.dealt` counts a page's gold items."""
    return f"gold {page}"


def schedule(design: Design, page: int, seed: str) -> list[tuple[int, GoldItem]]:
    """A page's gold items in one rater's order, each with how many of the page's real screens come first.

    One falls at a random place in every stretch of `gold_every` screens, so counting does not reveal it.
    """
    numbers = [number for number, exercise in enumerate(design.pages[page].gold) if exercise.answers]
    if not numbers:
        return []
    chance, every = random.Random(f"gold:{seed}:{page}"), design.gold_every
    chance.shuffle(numbers)
    return [
        (stretch * every + chance.randint(1, every), GoldItem(page, number))
        for stretch, number in enumerate(numbers)
    ]


def due(design: Design, seed: str, dealt: Mapping[str, int]) -> GoldItem | None:
    """The gold item that a rater is to get now, given how many screens of each sort they have had."""
    for page in range(len(design.pages)):
        waiting = schedule(design, page, seed)[dealt.get(tally_name(page), 0) :]
        if waiting and waiting[0][0] <= dealt.get(str(page), 0):
            return waiting[0][1]
    return None


def expected(design: Design, seed: str, real_screens: int) -> int:
    """How many gold items come with this many real screens, if those are spread evenly over the pages."""
    pages = range(len(design.pages))
    each_page = real_screens // len(pages)
    return sum(after <= each_page for page in pages for after, _ in schedule(design, page, seed))
