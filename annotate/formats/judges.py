"""Tables in which some of the raters are models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotate.formats.files import BadFile
from annotate.formats.mapped import Mapped
from annotate.formats.names import key, quoted
from annotate.formats.ratings import COLUMNS, read_ratings_table
from annotate.formats.tables import first_rows
from ctrlsum.stats import Rating


@dataclass(frozen=True)
class JudgedTable:
    # For each criterion, the people's ratings and each judge's.
    criteria: dict[str, tuple[list[Rating], dict[str, list[Rating]]]]
    # The raters that the file calls models, but that were not named as judges. They are not people either.
    left_out: list[str]
    # What a reader of the result must know about who counted as a person.
    caveat: str


def read_with_judges(source: Mapped, typed: Sequence[str]) -> JudgedTable:
    """`typed` holds the judges' names, separated by commas."""
    if not source.decides("system") and not any("system" in row.cells for row in first_rows(source, COLUMNS)):
        source = replace(source, columns={**source.columns, "system": ""})
    table = read_ratings_table(source, None)
    raters = list(dict.fromkeys(rater for scores in table.scores.values() for _, rater, *_ in scores))
    judges = _named(source, typed, raters)
    left_out = [name for name in table.marked_in if name not in judges.values()]
    people = set(raters) - {*judges.values(), *left_out}
    if not people:
        raise BadFile(source.name, "every rater is a model, so there are no people to test the judges by.")
    caveats = []
    if left_out:
        column = table.marked_in[left_out[0]]
        caveats.append(f"Left out, because the column '{column}' marks them as models: {quoted(left_out)}.")
        source.notes.remark(f"To count every rater but the judges as a person, add --ignore {column}.")
    if doubtful := [name for name in table.models if name in people]:
        caveats.append(f"Counted as people, although they have the names of models: {quoted(doubtful)}.")
    criteria = {}
    for criterion, scores in table.scores.items():
        ratings = [Rating(*row) for row in scores]
        criteria[criterion] = (
            [each for each in ratings if each.rater in people],
            {name: [each for each in ratings if each.rater == rater] for name, rater in judges.items()},
        )
    return JudgedTable(criteria, left_out, " ".join(caveats))


def _named(source: Mapped, typed: Sequence[str], raters: Sequence[str]) -> dict[str, str]:
    """Each name as it was typed, with the rater that it means. A rater's own name may hold a comma."""
    alike = {key(name): name for name in raters}
    found = {}
    for text in typed:
        for name in [text] if text in raters else filter(None, map(str.strip, text.split(","))):
            if name not in raters and key(name) not in alike:
                raise BadFile(source.name, f"it has no rater '{name}'. Its raters are {quoted(raters[:40])}.")
            found[name] = name if name in raters else alike[key(name)]
    if not found:
        raise BadFile(source.name, f"name a judge among its raters: {quoted(raters[:40])}.")
    return found
