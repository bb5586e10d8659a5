"""The analyses of one or more criteria's choices as a whole report, with the answer first."""

from collections.abc import Mapping
from dataclasses import dataclass

from ctrlsum.stats.choices import sentences
from ctrlsum.stats.choices.results import ChoiceAnalysis
from ctrlsum.stats.choices.tables import tables
from ctrlsum.stats.printout import Printout
from ctrlsum.stats.report import ranking_table
from ctrlsum.stats.standings import TESTS, standings
from ctrlsum.stats.tables import Table


@dataclass(frozen=True)
class ChoicePrintout(Printout):
    analyses: Mapping[str, ChoiceAnalysis]

    def _sentence(self, criterion: str, test: str) -> str:
        analysis = self.analyses[criterion]
        baseline = self.baseline if self.baseline in analysis.systems else ""
        return sentences.sentence(standings(analysis, test), criterion, baseline)

    def _next_steps(self, criterion: str) -> list[str]:
        return sentences.next_steps(self.analyses[criterion])

    def _method(self) -> str:
        return sentences.method(self.analyses, TESTS[self.test])

    def _tables(self, criterion: str) -> list[Table]:
        found = [ranking_table(self._standings(criterion)), *tables(self.analyses[criterion]).values()]
        return [table.about(criterion, self.caveat) for table in found]
