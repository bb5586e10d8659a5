"""Storing the metrics that a study's ratings are set against."""

from collections.abc import Mapping

from django.db import transaction

from annotate.formats.files import BadFile
from annotate.formats.metric_columns import read_metrics
from annotate.formats.names import key
from annotate.formats.tables import Mapped
from annotate.models import Candidate, Study
from annotate.queries import ratings

# The names of sumlab's own metrics never start like this, so neither kind can overwrite the other.
OWN = "Yours: "


def merge_metrics(values: Mapping[int, Mapping[str, float]]) -> None:
    """Add to the metrics of these candidates, by id. The caller holds a transaction."""
    candidates = list(Candidate.objects.select_for_update().filter(pk__in=values).only("metrics"))
    for candidate in candidates:
        candidate.metrics |= values[candidate.pk]
    Candidate.objects.bulk_update(candidates, ["metrics"])


def replace_own_metrics(study: Study, source: Mapped) -> dict[str, int]:
    """Store a file's metrics in place of those uploaded before. Gives the number of values of each."""
    metrics = read_metrics(source, ratings.column_names())
    summaries = Candidate.objects.filter(item__study=study).exclude(system="")
    rows = summaries.values_list("pk", "item__number", "system")
    exact = {(str(item), system): pk for pk, item, system in rows}
    alike = {(item, _plain(system)): pk for (item, system), pk in exact.items()}
    given: dict[int, dict[str, float]] = {}
    for name, values in metrics.items():
        for (item, system), value in values.items():
            pk = exact.get((item, system)) or alike.get((item, _plain(system)))
            if pk is None:
                raise BadFile(
                    source.name,
                    f"this study has no summary by '{system}' of item {item[:60]}. "
                    "Use the item numbers and the systems' names of the raw ratings.",
                )
            given.setdefault(pk, {})[OWN + name] = value
    with transaction.atomic():
        candidates = list(summaries.select_for_update(of=["self"]).only("metrics"))
        for candidate in candidates:
            ours = {name: value for name, value in candidate.metrics.items() if not name.startswith(OWN)}
            candidate.metrics = ours | given.get(candidate.pk, {})
        Candidate.objects.bulk_update(candidates, ["metrics"], batch_size=500)
    return {name: len(values) for name, values in metrics.items()}


def _plain(system: str) -> str:
    """The CSV download puts an apostrophe before a name that looks like a formula."""
    return key(system.removeprefix("'"))
