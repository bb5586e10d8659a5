"""What a researcher has chosen to report of a study, and under which names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from annotate.models import Study
from ctrlsum.stats.standings import RATERS, SignificanceTest
from ctrlsum.stats.wording import in_sentence, listed


@dataclass(frozen=True)
class Presentation:
    """An empty choice of systems, panels or criteria means all of them. Systems go by their stored names."""

    systems: Sequence[str] = ()
    panels: Sequence[str] = ()
    criteria: Sequence[str] = ()
    # The name to print for a system, a criterion or a panel, where it is not the stored one.
    system_names: Mapping[str, str] = field(default_factory=dict)
    criterion_names: Mapping[str, str] = field(default_factory=dict)
    panel_names: Mapping[str, str] = field(default_factory=dict)
    baseline: str = ""
    test: SignificanceTest = RATERS
    pooled: bool = False

    def name_of(self, system: str) -> str:
        return self.system_names.get(system, system)

    def shows(self, criterion: str, panel: str) -> bool:
        if self.criteria and criterion not in self.criteria:
            return False
        return not self.panels or panel in self.panels

    def systems_left_out(self, study: Study) -> str:
        """A correction over fewer systems is milder, so a reader must be told of the others."""
        if not self.systems:
            return ""
        shown = "is shown" if len(self.systems) == 1 else "are shown and compared"
        return f"{len(self.systems)} of the {len(study.systems)} systems rated {shown}."

    def left_out(self, study: Study) -> str:
        """Sentences for the methods paragraph on whatever is not reported."""
        sentences = [self.systems_left_out(study)]
        if self.panels:
            panels = listed([self.panel_names.get(panel) or panel or "other" for panel in self.panels])
            sentences.append(f"Only the {panels} raters are reported.")
        if self.criteria:
            names = [in_sentence(self.criterion_names.get(name, name)) for name in self.criteria]
            sentences.append(f"Only {listed(names)} {'is' if len(names) == 1 else 'are'} reported.")
        return " ".join(sentence for sentence in sentences if sentence)
