"""What a judge is asked, and whether its study is still the one that it was asked about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from annotate.designs import Criterion, Design, Page, Sheet, judging
from annotate.designs.order import balanced_order
from annotate.errors import Refused
from annotate.models import Judge, JudgedItem, Study
from annotate.queries.access import digest
from annotate.queries.inputs import draw_of
from annotate.queries.ratings import counted

# An article's id, a control and its value.
Key = tuple[int, str, str]
MAX_POINTS = 10


@dataclass(frozen=True)
class Showing:
    """A screen as the judge gets it, and which systems stand at each of its positions."""

    sheet: Sheet
    systems: Sequence[Sequence[str]]


def study_digest(study: Study) -> str:
    """It changes when an edit of a draft changes what is asked, of whom, or about which population."""
    if study.provenance:
        return ""
    asked = judging.for_judges(study.design)
    criteria = [
        (page.show_source, page.show_control, [each.spelled_out() for each in page.criteria])
        for page in asked.pages
    ]
    how = draw_of(study)
    drawn = how and (how.normalised, how.long_source, how.among, how.experiment, how.task, bool(how.listed))
    return digest(repr([asked.instructions, asked.guidelines, criteria, sorted(study.systems), drawn]))


def is_stale(judge: Judge) -> bool:
    """Whether the draft has been edited, or a system's outputs replaced, since the judge was given them."""
    if judge.study_digest != study_digest(judge.study):
        return True
    judged = {
        (*key,): texts for *key, texts in judge.items.values_list("article", "control", "value", "texts")
    }
    live = judge.study.items.exclude(screens__unit__withdrawn=True)
    rows = live.exclude(candidates=None).values_list(
        "article", "control", "value", "candidates__system", "candidates__text"
    )
    return any(judged.get((*key,), {}).get(system, text) != text for *key, system, text in rows)


def imported_scales(study: Study) -> dict[str, Criterion]:
    """The criteria of an imported study that a judge could be asked, each with the scale that people used."""
    found = {}
    for criterion in study.design.criteria:
        given = set(
            counted(study).filter(criterion=criterion.name).values_list("value", flat=True).distinct()
        )
        if criterion.kind.has_anchors and given and given <= set(range(1, MAX_POINTS + 1)) and max(given) > 1:
            found[criterion.name] = replace(
                criterion, anchors=("Worst", *[""] * (int(max(given)) - 2), "Best")
            )
        elif criterion.kind.can_be_judged and not criterion.kind.has_anchors:
            found[criterion.name] = criterion
    return found


def design_for(study: Study, questions: dict[str, str] | None = None) -> Design:
    """The rubric for a judge. An imported study has none, so its `questions` are typed for the judge."""
    if not study.is_imported:
        return judging.for_judges(study.design)
    scales, criteria = {name.casefold(): each for name, each in imported_scales(study).items()}, []
    for name, question in (questions or {}).items():
        if name.casefold() not in scales:
            raise Refused(f"A judge cannot be asked for “{name}”. Choose from: {', '.join(scales)}.")
        if question.strip():
            criteria.append(replace(scales[name.casefold()], question=question.strip()))
    return replace(study.design, pages=tuple(Page((each,), show_control=True) for each in criteria))


def showings(judge: Judge, item: JudgedItem) -> Iterator[Showing]:
    """Blinded as for a person. Two summaries side by side are shown in both orders."""
    for number, subset in item.screens:
        page = judge.design.pages[number]
        by_text: dict[str, list[str]] = {}
        for name in subset or sorted(item.texts):
            by_text.setdefault(" ".join(item.texts[name].split()), []).append(name)
        groups = list(by_text.values())
        order = [groups[place] for place in balanced_order(len(groups), f"judge:{number}", 0, item.turn)]
        orders = [order]
        if any(criterion.kind.shown_at_once for criterion in page.criteria):
            orders = [groups, groups[::-1]]
        control, value = (item.control, item.value) if page.show_control else ("none", "")
        for systems in orders:
            texts = tuple(item.texts[names[0]] for names in systems)
            yield Showing(
                Sheet(page, item.source if page.show_source else "", control, value, texts), systems
            )
