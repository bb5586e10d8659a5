"""How a kind of question's analysis is put into sentences and tables. This one is for scores."""

from collections.abc import Mapping, Sequence

from ctrlsum import stats
from ctrlsum.stats import conclusions, methods, report
from ctrlsum.stats.standings import SignificanceTest, Standings
from ctrlsum.stats.tables import Table, correlation_table, tables

# Each metric's value for each item and system.
Metrics = Mapping[str, Mapping[tuple[str, str], float]]


class Readout:
    # A template to show under the ranking.
    template = ""

    def usable(self, ratings: Sequence[stats.Rating]) -> list[stats.Rating]:
        """The ratings that still say something once some systems are left out."""
        return list(ratings)

    def sentence(self, standings: Standings, subject: str, baseline: str) -> str:
        return conclusions.sentence(standings, subject, baseline)

    def next_steps(self, analysis: stats.Analysis) -> list[str]:
        return conclusions.next_steps(analysis)

    def tables(
        self, ratings: Sequence[stats.Rating], analysis: stats.Analysis, metrics: Metrics
    ) -> dict[str, Table]:
        """The diagnostics, and every pair under both tests as "differences"."""
        found = tables(analysis) | report.diagnostics(analysis)
        found["differences"] = report.differences_table(analysis)
        if metrics:
            found["metrics"] = correlation_table(stats.correlate(ratings, metrics, analysis.scale))
        return found

    def method(self, analyses: Mapping[str, stats.Analysis], test: SignificanceTest) -> str:
        """The sentences on analysis, for all the results that have this readout."""
        return methods.method(analyses, test)
