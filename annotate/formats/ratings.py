"""Tables of ratings for `analyze`: an item, a rater, a system and a score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from annotate.designs.kinds import KINDS
from annotate.errors import Refused
from annotate.formats import outputs, status
from annotate.formats.articles import MAX_ARTICLE
from annotate.formats.entries import RATER_NAMES, SUMMEVAL_PANELS
from annotate.formats.exported_details import WHERE_CHOICES_ARE, is_a_lead
from annotate.formats.files import BadColumns, BadFile
from annotate.formats.headers import no_such_column
from annotate.formats.metric_columns import MetricColumns
from annotate.formats.model_raters import MODELS, marked_as, seems_a_model
from annotate.formats.names import has_word, key, option, tidy, with_prefixes, word_set
from annotate.formats.rows import Row
from annotate.formats.scores import MISSING_SCORES, ScoreReader, checked_score
from annotate.formats.studies import COLUMNS as STUDY_COLUMNS
from annotate.formats.studies import CRITERION_NAMES, SCALES, RatingRow, read_study
from annotate.formats.tables import Mapped, Source, find_column, first_rows, read_table, require_known
from annotate.formats.unread import CRITERION_WORDS, not_read, without_unread
from ctrlsum.stats.scales import MEASUREMENTS, measurement_of

__all__ = ["SCALES", "STUDY_COLUMNS", "SUMMEVAL_PANELS", "RatingRow", "Score", "read_ratings", "read_study"]

# Item, rater, system, score and position.
Score = tuple[str, str, str, float, int | None]

MAX_RATINGS = 2_000_000
MAX_CRITERIA = 50
# A bare "id" comes after the text, because it often numbers the rows.
_ITEM_NAMES = ["item", "item_id", "article_id", "doc_id", "document_id", "document", "article", "text", "id"]
COLUMNS = {
    "item": with_prefixes(_ITEM_NAMES),
    "rater": RATER_NAMES,
    "system": with_prefixes(outputs.COLUMNS["system"]),
    "score": with_prefixes(STUDY_COLUMNS["score"]),
    "position": [],
    "criterion": with_prefixes(CRITERION_NAMES),
    **status.COLUMNS,
}
_WHO_AND_WHAT = ("item", "rater", "system")
# Two scores of one summary by one rater are no repeat if they differ in a column with such a name.
QUESTION_WORDS = CRITERION_WORDS | word_set(
    "question measure attribute category facet property type task condition control variable name topic"
)


@dataclass
class RatingsTable:
    # By criterion. A table that names none has the one key "".
    scores: dict[str, list[Score]] = field(default_factory=dict)
    scales: dict[str, str] = field(default_factory=dict)
    # Each metric's value for each item and system.
    metrics: dict[str, dict[tuple[str, str], float]] = field(default_factory=dict)
    # For each rater, whether the table seems to call them a model.
    is_model: dict[str, bool] = field(default_factory=dict)
    # For each rater whom a column such as `kind` calls a model, that column.
    marked_in: dict[str, str] = field(default_factory=dict)

    @property
    def models(self) -> list[str]:
        return [rater for rater, is_model in self.is_model.items() if is_model]


def read_ratings(path: Source, columns: Mapping[str, str], where: Sequence[str], scale: str) -> list[Score]:
    """The scores of one criterion. `columns` and `where` add to what the source says."""
    source = Mapped.of(path)
    source = replace(source, columns={**source.columns, **columns}, where=[*source.where, *where])
    first, *others = read_ratings_table(source, scale).scores.values()
    if others:
        raise BadFile(source.name, "it holds several criteria, where one was expected.")
    return first


def read_ratings_table(source: Mapped, scale: str | None, metrics: Sequence[str] = ()) -> RatingsTable:
    """Missing scores are left out, and counted. `metrics` are columns to set against the scores.

    Several criteria are read only if the user has named their column, or a column of scores for each.
    With no `scale`, each criterion has the one that the table shows.
    """
    require_known(source, COLUMNS)
    _require_different_columns(source)
    reader, metric_columns = ScoreReader(source.recode), MetricColumns(metrics)
    table = RatingsTable(metrics=metric_columns.values)
    may_have_several = bool(source.chosen("criterion")) or len(source.chosen("score")) > 1
    seen: dict[tuple[str, ...], dict[str, str]] = {}
    in_words: set[str] = set()  # The criteria with a score of yes or no.
    read = 0
    for row in _scored_rows(source, metrics):
        if is_a_lead(row):
            raise row.error(
                f"this is a side-by-side answer, and no score. To analyse it, {WHERE_CHOICES_ARE}."
            )
        column = row.headings.get("score", "score")
        given = reader.read(row, column, row.cells.get("score"))
        score = checked_score(row, column, given, scale or "ordinal")
        if score is None:
            row.count(MISSING_SCORES)
            continue
        criterion = row.label("criterion", 5000, required=bool(source.chosen("criterion")))
        if table.scores and criterion not in table.scores:
            _require_room_for(criterion, row, table, may_have_several)
        if isinstance(given, bool):
            in_words.add(criterion)
        if criterion not in table.scales:
            table.scales[criterion] = scale or _scale_shown(row, criterion, given)
        read += 1
        if read > MAX_RATINGS:
            raise row.error(f"the limit is {MAX_RATINGS:,} ratings.")
        item, rater, system = item_of(row), row.label("rater", 5000), row.label("system", 5000)
        _check_repeat(row, (item, rater, system, criterion), seen)
        metric_columns.read(row, item, system)
        if rater not in table.is_model:
            table.is_model[rater] = seems_a_model(row, rater)
            if kind_column := marked_as(row, MODELS):
                table.marked_in[rater] = kind_column
        position = row.whole("position") if "position" in row.cells else None
        table.scores.setdefault(criterion, []).append((item, rater, system, score, position))
    ratings = [rating for scores in table.scores.values() for rating in scores]
    if not ratings:
        raise BadFile(source.name, " ".join(["no score is left.", *source.notes.cautions]))
    _note_unshared(source, ratings)
    for criterion in in_words:
        _check_yes_or_no(source, [rating[3] for rating in table.scores[criterion]], table.scales[criterion])
    scores = [rating[3] for rating in ratings]
    source.notes.remark(f"Scores read: {len(scores):,}, from {min(scores):g} to {max(scores):g}.")
    return table


def _require_different_columns(source: Mapped) -> None:
    named = [key(name) for ours in (*_WHO_AND_WHAT, "score", "position") for name in source.chosen(ours)]
    if len(set(named)) < len(named):
        raise Refused("The item, rater, system and score must be different columns.")


def _scored_rows(source: Mapped, metrics: Sequence[str]) -> Iterator[Row]:
    """A row for each score. With `--map system=`, the table is about one system."""
    sample = first_rows(source, COLUMNS)
    found = {ours for row in sample for ours in row.cells}
    if "score" not in found and not source.chosen("score"):
        advice = "Name it with --score COLUMN, and repeat that if each system or each rater has a column."
        raise no_such_column(source.name, "score", list(sample[0].whole_row), None, advice)
    if source.decides("system") and not source.chosen("system"):
        source = replace(source, constants={"system": "all"})
        found.add("system")
    # A metric's name may sound like that of a system or a criterion.
    used = [find_column(typed, sample[0].whole_row) for typed in metrics] if sample else []
    if len(source.chosen("score")) < 2:
        return _rows(source, [*_WHO_AND_WHAT, "score"], used)
    if not {"system", "rater"} <= found:
        return _wide_rows(source, "rater" if "system" in found else "system", used)
    if "criterion" in found:
        cause = "it names its systems, raters and criteria, so give one column of scores at a time."
        raise BadColumns(source.name, cause)
    return _wide_rows(source, "criterion", used)


def _rows(source: Mapped, required: Sequence[str], used: Sequence[str]) -> Iterator[Row]:
    rows = status.counted_rows(
        source, read_table(source, COLUMNS | {"criterion": criterion_names(source)}, required)
    )
    roles = ["system", "criterion"] if "system" in required else ["criterion"]
    return without_unread(source, rows, roles, used)


def _wide_rows(source: Mapped, across: str, used: Sequence[str]) -> Iterator[Row]:
    """Each column of scores is a system, a rater or a criterion, as `across` says."""
    columns: dict[str, str] = {}
    for row in _rows(source, [ours for ours in _WHO_AND_WHAT if ours != across], used):
        for typed in source.chosen("score"):
            column = columns[typed] = columns.get(typed) or find_column(typed, row.whole_row)
            if column:
                row.notes.roles[column] = f"scores of the {across} '{column}'"
            cells = {**row.cells, across: column, "score": row.whole_row.get(column)}
            yield replace(row, cells=cells, headings={**row.headings, "score": column})


def criterion_names(source: Mapped) -> list[str]:
    """A column that `--where` holds to one value cannot mix criteria, so another may be the criterion."""
    held = {key(name) for name in with_prefixes(condition.partition("=")[0] for condition in source.where)}
    return [name for name in COLUMNS["criterion"] if key(name) not in held]


def item_of(row: Row) -> str:
    """Ids may well differ in letter case alone, so such items are named but not merged."""
    item = row.name("item", MAX_ARTICLE)
    if (first := row.notes.first_spelling("item", item)) != item:
        row.notes.remark(f"The items '{first[:60]}' and '{item[:60]}' are much alike, but count as two.")
    return item


def _require_room_for(criterion: str, row: Row, table: RatingsTable, may_have_several: bool) -> None:
    if not may_have_several:
        raise mixed_criteria(row, row.headings.get("criterion", "criterion"), max(criterion, *table.scores))
    if len(table.scores) == MAX_CRITERIA:
        raise row.error(f"the limit is {MAX_CRITERIA} criteria. Check which column holds the criterion.")


def mixed_criteria(row: Row, column: str, value: str) -> BadFile:
    each, choose = option("--criterion", column), option("--where", f"{column}={value}")
    return row.error(
        f"the table mixes criteria in '{column}'. Analyse each with {each}, choose one as in {choose}, "
        f"or pool them with {option('--ignore', column)}."
    )


def _check_repeat(row: Row, names: tuple[str, ...], seen: dict[tuple[str, ...], dict[str, str]]) -> None:
    """`seen` has the cells that may say what was asked, by item, rater, system and criterion."""
    asked = {name: tidy(row.whole_row.get(name)) for name in row.spare if has_word(name, QUESTION_WORDS)}
    if names not in seen:
        seen[names] = asked
        return
    for column, value in asked.items():
        if key(seen[names].get(column)) != key(value):
            raise mixed_criteria(row, column, value[:60])
    row.count("Repeated scores of one summary by one rater, which are averaged")
    if row.spare:
        row.notes.remark(
            "If another column tells the repeated scores apart, choose among them with "
            f"--where COLUMN=VALUE.{not_read(row)}"
        )


def _note_unshared(source: Mapped, ratings: Sequence[Score]) -> None:
    summaries = {(item, system) for item, _, system, _, _ in ratings}
    items = {item for item, _ in summaries}
    systems = {system for _, system in summaries}
    if len(systems) > 1 and len(summaries) == len(items):
        source.notes.remark(
            f"No item has two systems. If '{source.notes.found['item']}' numbers summaries or tasks, "
            "name the articles' column with --item."
        )


def _scale_shown(row: Row, criterion: str, given: float | bool | None) -> str:
    """From a `scale` column, a score of yes or no, or the word "rank" in the name of what was scored."""
    column = row.headings.get("score", "score")
    stated = key(row.whole_row.get(find_column("scale", row.whole_row)))
    # Our own export names the kind of question, whose scale may have another name.
    if stated in KINDS and KINDS[stated].marks_text:
        stated = KINDS[stated].scale
    scale = "ordinal"
    if stated in MEASUREMENTS:
        scale = stated
        row.notes.roles[find_column("scale", row.whole_row)] = "scale"
    elif isinstance(given, bool):
        scale = "binary"
    elif has_word(f"{criterion} {column}", ("rank", "ranking")):
        scale = "rank"
    if measurement_of(scale).lower_is_better:
        row.notes.remark(
            f"In '{criterion or column}', lower is read as better. If higher is, add --scale ordinal."
        )
    return scale


def _check_yes_or_no(source: Mapped, scores: Sequence[float], scale: str) -> None:
    if not set(scores) <= {0, 1}:
        raise BadFile(source.name, "it mixes yes or no with other scores. Give each a number with --recode.")
    advice = "" if measurement_of(scale).is_share else " For shares of yes, add --scale binary."
    source.notes.remark(f"Yes is read as 1, and no as 0.{advice}")
