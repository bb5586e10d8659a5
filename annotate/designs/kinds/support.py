"""Sentence by sentence: the rater says of each sentence of a summary whether the source supports it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import regex
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext, ngettext

from annotate.designs.kinds.base import BadAnswer, Layout, Question, Score, expectation
from annotate.designs.kinds.options import scores_at
from annotate.designs.kinds.reports import Detailed
from annotate.designs.kinds.spans import MAX_MARKS, SpanKind, StoredMark, detail_of, exported_marks
from annotate.errors import Refused
from annotate.languages.wording import all_of
from ctrlsum.stats.standings import SignificanceTest
from ctrlsum.stats.support_report import JudgedSentences, SupportReport
from ctrlsum.text import sentence_spans

if TYPE_CHECKING:
    from annotate.designs.design import Criterion

SUPPORTED, UNSUPPORTED = "supported", "unsupported"
# The page's script sends one of these for each sentence, and "?" for one that is still open.
VERDICTS = {"yes": True, "no": False}

_LINE = regex.compile(r"[^\r\n]+")
_LIST_NUMBER = regex.compile(r"\W*\d{1,2}\W+")
_NUMBERS = regex.compile(r"[0-9]{1,4}(?:[\s,;]+[0-9]{1,4})*")


class SentenceSupport(SpanKind):
    """An answer says of each sentence whether it is supported. Its score is the percentage that are."""

    name = "support"
    label = "Sentence by sentence"
    scale = "supported"
    script = "sumlab/support.js"
    results_template = "results/support.html"

    def field(self, question: Question, given: str) -> SafeString:
        sentences = [question.text[start:end] for start, end in sentence_bounds(question.text)]
        try:
            words = self.as_input(question, self.parse(question, given)).split()
            given = " ".join(words)
        except BadAnswer:
            words = given.split()
        rows = zip(sentences, [*words, *[""] * len(sentences)], strict=False)
        return render_to_string("rate/support.html", {"question": question, "given": given, "rows": rows})

    def parse(self, question: Question, given: str) -> list[bool]:
        """From a yes or no for each sentence, or from the numbers of the unsupported ones."""
        sentences = len(sentence_bounds(question.text))
        given = given.strip().casefold().removesuffix(".")
        if given in ("none", "0"):
            return [True] * sentences
        if _NUMBERS.fullmatch(given):
            numbers = {int(number) for number in regex.findall("[0-9]+", given)}
            if min(numbers) < 1 or max(numbers) > sentences:
                problem = gettext("This summary's sentences are numbered from 1 to %(last)s.")
                raise BadAnswer(problem % {"last": sentences})
            return [number not in numbers for number in range(1, sentences + 1)]
        words = given.replace(",", " ").split()
        if not words or "?" in words:
            raise BadAnswer(gettext("Every sentence needs an answer."))
        if len(words) != sentences or not set(words) <= VERDICTS.keys():
            raise BadAnswer(
                gettext(
                    "Give the numbers of the unsupported sentences, as in 2, 5. If all are fine, type none."
                )
            )
        return [VERDICTS[word] for word in words]

    def as_input(self, question: Question, answer: Any) -> str:
        return " ".join("yes" if supported else "no" for supported in answer)

    def as_expected(self, question: Question, answer: Any) -> tuple[Any, ...]:
        written = (
            ", ".join(str(number) for number, supported in enumerate(answer, 1) if not supported) or "none"
        )
        return written, written

    def describe(self, question: Question, answer: Any) -> str:
        numbers = [str(number) for number, supported in enumerate(answer, 1) if not supported]
        if not numbers:
            return gettext("yes for every sentence")
        described = ngettext("no for sentence %(numbers)s", "no for sentences %(numbers)s", len(numbers))
        return described % {"numbers": all_of(numbers)}

    def check_expected(self, question: Question, expected: Sequence[Any]) -> None:
        if not expected or not all(isinstance(each, str) for each in expected):
            raise Refused("Write the numbers of the unsupported sentences as text, such as “2, 5” or “none”.")
        try:
            for typed in expected:
                self.parse(question, typed)
        except BadAnswer as problem:
            raise Refused(str(problem)) from problem

    def correction(self, question: Question, answer: Any, expected: Sequence[Any]) -> str | None:
        """`expected` has answers as they are typed in a spreadsheet, and any one of them is right."""
        right_answers = [self.parse(question, typed) for typed in expected]
        if answer in right_answers:
            return None
        return expectation([self.describe(question, right_answers[0])])

    def column_hint(self, criterion: "Criterion") -> str:
        return "numbers of the unsupported sentences, or none"

    def cell_help(self, criterion: "Criterion") -> str:
        return gettext(
            "Each summary's sentences are numbered. Type the numbers of those for which your answer is no, "
            "as in “2, 5”. If it is yes for all of them, type none."
        )

    def rows(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        rows = {}
        for position, text in enumerate(texts, 1):
            numbered = enumerate(sentence_bounds(text), 1)
            rows[position] = "\n".join(f"[{number}] {text[start:end]}" for number, (start, end) in numbered)
        return rows

    def scores(self, question: Question, answers: Mapping[str, Any], layout: Layout) -> list[Score]:
        """The sentences' offsets are stored, so that a later sentence splitter cannot renumber them."""
        marks = [
            {"start": start, "end": end, "categories": [SUPPORTED if supported else UNSUPPORTED]}
            for (start, end), supported in zip(
                sentence_bounds(question.text), answers[question.name], strict=True
            )
            if start < end
        ]
        verdicts = answers[question.name]
        percent = 100 * sum(verdicts) / len(verdicts)
        return scores_at(question, layout, percent, detail_of(marks, question.text))

    def read_export(self, cells: Mapping[str, Any], text: str) -> tuple[float | None, Any]:
        marks = exported_marks(cells["marks"], text)
        if any(mark["categories"] not in ([SUPPORTED], [UNSUPPORTED]) for mark in marks):
            raise BadAnswer(f"each sentence in 'marks' must be '{SUPPORTED}' or '{UNSUPPORTED}'.")
        # An empty summary has no sentence, so its verdict is only in the row's score.
        percent = 100 * sum(map(_is_supported, marks)) / len(marks) if marks else None
        return percent, detail_of(marks, text)

    def alike(self, first: float, again: float) -> bool:
        return abs(first - again) <= 25

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        return ruined <= 50

    def method(self, criterion: "Criterion") -> str:
        return "answered yes or no for each sentence of a summary"

    def faults(self, detail: Any) -> Sequence[StoredMark]:
        return [mark for mark in detail["marks"] if not _is_supported(mark)]

    def report(
        self, criterion: "Criterion", answers: Iterable[Detailed], test: SignificanceTest
    ) -> SupportReport:
        # Of a rater who met a summary on several screens, only the first reading has a vote.
        judged: dict[tuple[str, str, str], JudgedSentences] = {}
        for each in answers:
            verdicts = {(mark["start"], mark["end"]): _is_supported(mark) for mark in each.detail["marks"]}
            judged.setdefault(
                (each.item, each.system, each.rater), JudgedSentences(each.item, each.system, verdicts)
            )
        return SupportReport(list(judged.values()))


def _is_supported(mark: StoredMark) -> bool:
    return mark["categories"] == [SUPPORTED]


def sentence_bounds(text: str) -> list[tuple[int, int]]:
    """Where a summary's sentences are. A line break ends one too. A text with none is judged as a whole."""
    bounds: list[tuple[int, int]] = []
    for line in _LINE.finditer(text):
        for span in sentence_spans(line[0]):
            start, end = line.start() + span.start, line.start() + span.end
            # The "1." of a numbered list belongs to what follows it. So does all that is past the limit.
            if bounds and (_LIST_NUMBER.fullmatch(text, *bounds[-1]) or len(bounds) == MAX_MARKS):
                start, _ = bounds.pop()
            bounds.append((start, end))
    return bounds or [(0, len(text))]
