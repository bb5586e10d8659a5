"""The tables, plots and sentences about marked errors, by system and category."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from statistics import fmean
from typing import Any, Literal

from ctrlsum.stats import conclusions, report
from ctrlsum.stats.analysis import analyze
from ctrlsum.stats.marks import (
    MarkedText,
    SpanAgreement,
    errors_per_100_words,
    errors_per_summary,
    span_agreement,
)
from ctrlsum.stats.results import Analysis
from ctrlsum.stats.scales import Scale
from ctrlsum.stats.standings import RATERS, SignificanceTest, Standings, other_test
from ctrlsum.stats.tables import Table, with_notes
from ctrlsum.stats.wording import UNDEFINED, count, in_sentence, interval, number

ALL = "All errors"
MEASURES = {"errors": errors_per_summary, "error_rate": errors_per_100_words}


class ErrorReport:
    """Each figure is worked out when it is first asked for. `categories` gives the order of the columns."""

    def __init__(
        self, texts: Sequence[MarkedText], categories: Sequence[str] = (), test: SignificanceTest = RATERS
    ) -> None:
        self.texts, self.test = texts, test
        used = sorted({name for each in texts for mark in each.marks for name in mark.categories})
        self.categories = list(dict.fromkeys([*categories, *used]))
        self._analyses: dict[tuple[Scale, str | None], Analysis] = {}

    def analysis(self, scale: Scale, category: str | None = None) -> Analysis:
        """On the scale "errors" or "error_rate", of one category or with None of all."""
        if (scale, category) not in self._analyses:
            self._analyses[scale, category] = analyze(MEASURES[scale](self.texts, category), scale)
        return self._analyses[scale, category]

    @property
    def has_words(self) -> bool:
        return any(each.words for each in self.texts)

    @cached_property
    def agreement(self) -> SpanAgreement:
        return span_agreement(self.texts)

    @cached_property
    def agreement_by_category(self) -> dict[str, SpanAgreement]:
        return {name: span_agreement(self.texts, name) for name in self.categories}

    @property
    def rate_findings(self) -> list[tuple[str, str]]:
        """For errors per 100 words, the two questions with their answers. The chosen test comes first."""
        if not self.has_words:
            return []
        analysis = self.analysis("error_rate")
        tests = [self.test, other_test(self.test)] if analysis.pairs else [self.test]
        return [
            (test.label, conclusions.sentence(Standings(analysis, test), "errors per 100 words"))
            for test in tests
        ]

    def table(self, name: str) -> Table | None:
        """The table named "categories", "category-rates", "rate", "rate-differences" or "spans"."""
        if name == "categories":
            table = self._by_category("errors")
        elif name == "spans":
            table = self._agreement_table()
        elif not self.has_words:
            return None
        elif name == "category-rates":
            table = self._by_category("error_rate")
        elif name == "rate":
            table = report.ranking_table(Standings(self.analysis("error_rate"), self.test))
            table = replace(table, caption=f"{table.caption} {self._about_rates()}")
        elif name == "rate-differences":
            table = report.differences_table(self.analysis("error_rate"))
        else:
            return None
        return replace(table, label=name)

    def _about_rates(self) -> str:
        note = "A rate is the mean of the summaries' own rates."
        if empty := {(each.item, each.system) for each in self.texts if not each.words}:
            note += f" It leaves out {count(len(empty), 'output')} without words."
        return note

    def _by_category(self, scale: Scale) -> Table:
        overall = Standings(self.analysis(scale), self.test)
        # A category may have the first column's own heading.
        columns = {ALL if ALL not in self.categories else f"{ALL} together": overall}
        columns |= {name: Standings(self.analysis(scale, name), self.test) for name in self.categories}
        table = report.main_table(columns, systems=overall.order)
        notes = [table.caption]
        if overall.tested:
            notes.append("Each column is tested on its own.")
        if any(len(mark.categories) > 1 for each in self.texts for mark in each.marks):
            notes.append("A mark with several categories counts in each, and once among all errors.")
        if scale == "error_rate":
            notes.append(self._about_rates())
        return replace(table, caption=" ".join(notes))

    def _agreement_table(self) -> Table:
        rows = []
        for name, each in [("Any category", self.agreement), *self.agreement_by_category.items()]:
            alpha = [UNDEFINED, UNDEFINED]
            if each.alpha:
                alpha = [number(each.alpha.value), interval(each.alpha.low, each.alpha.high)]
            rows.append([name, *alpha, number(each.word_f1), number(each.matched, "binary"), each.reason])
        caption = (
            "Agreement on spans. Alpha is Krippendorff's, on whether each word is marked: 1 is perfect and "
            "0 is chance. F1 compares two raters' marked words. Matched is how often a mark overlaps one by "
            "a given other rater. Intervals are for these raters on other items."
        )
        return with_notes(caption, ("Category", "Alpha", "95% interval", "F1", "Matched"), rows)

    @property
    def plots(self) -> tuple[str, ...]:
        return ("categories", "rate") if self.has_words else ("categories",)

    def plot(self, name: str, format: Literal["svg", "pdf"]) -> bytes:
        # These load matplotlib, which few requests need.
        from ctrlsum.stats.category_plot import category_plot
        from ctrlsum.stats.plots import ranking_plot

        if name == "rate":
            return ranking_plot(Standings(self.analysis("error_rate"), self.test), format)
        means = {}
        for system in self.analysis("errors").systems:
            own = [each for each in self.texts if each.system == system]
            means[system] = [fmean(len(each.marks_of(name)) for each in own) for name in self.categories]
        return category_plot(means, self.categories, format)

    def method(self, subject: str) -> str:
        text = f"For {in_sentence(subject)}, we also report each category and errors per 100 words. "
        if self.agreement.alpha is None:
            return f"{text}Agreement on the marked words is undefined ({self.agreement.reason})."
        return (
            f"{text}Agreement on whether each word was marked (Krippendorff's nominal alpha) was "
            f"{number(self.agreement.alpha.value)}."
        )

    def to_json(self) -> dict[str, Any]:
        by_category = {
            name: {
                "per_summary": self.analysis("errors", name).to_json(),
                "per_100_words": self._rate_json(name),
                "span_agreement": asdict(self.agreement_by_category[name]),
            }
            for name in self.categories
        }
        return {
            "per_100_words": self._rate_json(None),
            "span_agreement": asdict(self.agreement),
            "categories": by_category,
        }

    def _rate_json(self, category: str | None) -> dict[str, Any] | None:
        return self.analysis("error_rate", category).to_json() if self.has_words else None
