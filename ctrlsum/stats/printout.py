"""The analyses of one or more criteria as a whole report, with the answer first."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ctrlsum.stats.conclusions import next_steps, sentence, tally
from ctrlsum.stats.methods import method
from ctrlsum.stats.report import diagnostics, differences_table, main_table, ranking_table
from ctrlsum.stats.results import Analysis, Correlation
from ctrlsum.stats.standings import TESTS, Standings, other_test, standings
from ctrlsum.stats.tables import Table, correlation_table


@dataclass(frozen=True)
class Printout:
    """Both mappings are by criterion. A single criterion may have "" for its name."""

    analyses: Mapping[str, Analysis]
    correlations: Mapping[str, Sequence[Correlation]]
    test: str = "raters"
    baseline: str = ""
    # What a reader must know about the ratings. It opens the report, and is in every caption.
    caveat: str = ""

    def __post_init__(self) -> None:
        systems = dict.fromkeys(name for analysis in self.analyses.values() for name in analysis.systems)
        if self.baseline and self.baseline not in systems:
            raise ValueError(f"No system is named {self.baseline!r}. The systems are {', '.join(systems)}.")

    def _standings(self, criterion: str) -> Standings:
        return standings(self.analyses[criterion], self.test)

    def _main_table(self) -> Table:
        columns = {
            name or analysis.measurement.unit.capitalize(): self._standings(name)
            for name, analysis in self.analyses.items()
        }
        return main_table(columns, self.baseline).about("", self.caveat)

    def _tables(self, criterion: str) -> list[Table]:
        analysis = self.analyses[criterion]
        found = [ranking_table(self._standings(criterion))]
        if analysis.pairs:
            found.append(differences_table(analysis))
        found += diagnostics(analysis).values()
        if self.correlations.get(criterion):
            found.append(correlation_table(self.correlations[criterion]))
        return [table.about(criterion, self.caveat) for table in found]

    def _sentence(self, criterion: str, test: str) -> str:
        analysis = self.analyses[criterion]
        baseline = self.baseline if self.baseline in analysis.systems else ""
        return sentence(standings(analysis, test), criterion, baseline)

    def _answer(self, criterion: str, test: str) -> str:
        ranked = standings(self.analyses[criterion], test)
        counted = tally(ranked) if len(ranked.tested) > 1 else ""
        return f"{ranked.test.label}\n{self._sentence(criterion, test)} {counted}"

    def _next_steps(self, criterion: str) -> list[str]:
        return next_steps(self.analyses[criterion])

    def _method(self) -> str:
        return method(self.analyses, TESTS[self.test])

    def markdown(self) -> str:
        parts = [self.caveat] if self.caveat else []
        for name in self.analyses:
            parts += [self._answer(name, test) for test in (self.test, other_test(TESTS[self.test]).name)]
            parts += self._next_steps(name)
        parts += [self._main_table().markdown(), self._method()]
        parts += [table.markdown() for name in self.analyses for table in self._tables(name)]
        return "\n\n".join(part.rstrip() for part in parts)

    def latex(self) -> str:
        """The table for a paper, and then each criterion's other tables on pages of their own."""
        pages = ["\n".join(table.latex() for table in self._tables(name)) for name in self.analyses]
        return "\\clearpage\n".join([self._main_table().latex(), *pages])

    def to_json(self, by_criterion: bool) -> dict[str, Any]:
        """One analysis, or each under "criteria"."""
        each = {name: self._json(name) for name in self.analyses}
        return {"criteria": each} if by_criterion else next(iter(each.values()))

    def _json(self, criterion: str) -> dict[str, Any]:
        ranked = self._standings(criterion)
        return self.analyses[criterion].to_json() | {
            "test": self.test,
            "caveat": self.caveat,
            "sentence": self._sentence(criterion, self.test),
            "groups": ranked.groups,
            "correlations": [asdict(correlation) for correlation in self.correlations.get(criterion, ())],
        }
