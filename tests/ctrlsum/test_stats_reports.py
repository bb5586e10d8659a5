"""Tables and plots."""

import csv
import io
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ctrlsum.stats import Correlation, Rating, analyze, plots
from ctrlsum.stats.simulation import Simulation
from ctrlsum.stats.tables import Table, correlation_table, tables

AWKWARD = ["a_b & 50%", r"$\nope{ #1 ~^", "[x] <b>|*", "*a--b\n\nc", "Żółć ę ð β λ 模型 🙂\x00"]


def study(names, scale="ordinal"):
    ratings = Simulation(raters=4, items=12, means=[3] * len(names), scale=scale).ratings(0)
    return analyze([replace(rating, system=names[int(rating.system)]) for rating in ratings], scale)


@pytest.mark.parametrize(
    ("scale", "columns"),
    [
        ("ordinal", ("Median-then-mean", "Mean score")),
        ("binary", ("Majority yes", "Yes votes")),
        ("rank", ("Mean rank",)),
        ("choice", ("Picked",)),
    ],
)
def test_headers_suit_the_scale(scale, columns):
    made = tables(study("AB", scale))
    assert list(made) == ["systems", "pairs", "agreement", "raters", "position"]
    assert made["systems"].header == ("System", *columns, "95% interval", "Items", "Ratings")
    assert made["systems"].rows[0][1].endswith("%") == (scale in ("binary", "choice"))
    assert made["pairs"].numeric == (False, False, True, True, True, True)


def test_undefined_figures_come_with_a_note():
    made = tables(analyze([Rating("i", "r", "A", 4), Rating("i", "r", "B", 2)]))
    assert "position" not in made
    assert made["pairs"].rows == (
        ("A", "B", "2.00", "undefined", "undefined", "undefined", "only one rater"),
    )
    table = correlation_table([Correlation("ROUGE", "system", 2, None, None, None, "too few")])
    assert table.rows == (("ROUGE", "system", "2", "undefined", "undefined", "undefined", "too few"),)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex (Debian: texlive-latex-base)")
def test_latex_compiles_whatever_the_names(tmp_path):
    characters = "".join(map(chr, [*range(0x250), *range(0x391, 0x3CA), *range(0x2010, 0x2030)]))
    every = Table(
        characters[:128], ("x",), tuple((characters[k : k + 40],) for k in range(0, len(characters), 40))
    )
    made = tables(study(AWKWARD))
    body = "".join(table.latex() for table in (*made.values(), every))
    source = f"\\documentclass{{article}}\\begin{{document}}\n{body}\\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert r"a\_b \& 50\% & " in made["systems"].latex()


@given(st.sampled_from(AWKWARD[:4]) | st.text("a1 \\|`*_[]()<>!&#;~$\n-"))
def test_markdown_renders_names_as_they_are(name):
    markdown = Table("Caption", ("Name", "n"), ((name, "1"),)).markdown()
    cells = [t for t in MarkdownIt().enable(["table", "strikethrough"]).parse(markdown) if t.type == "inline"]
    assert all(child.type == "text" for cell in cells for child in cell.children)
    shown = ["".join(child.content for child in cell.children) for cell in cells]
    assert shown == ["Name", "n", " ".join(name.split()), "1", "Table: Caption"]


def test_csv_runs_no_formula_and_keeps_numbers():
    formulas = ("=1+1", "+A1", "-1+A1", "@SUM(A1)", "\t=1", " =1", "-0.14 to 0.45")
    plain = ("-0.25", "-3", "-4.5%", "< 0.001", 'a,"b"\nc')
    header, row = csv.reader(io.StringIO(Table("", formulas, (plain,)).csv()))
    assert header == ["'" + cell for cell in formulas]
    assert tuple(row) == plain


@pytest.mark.parametrize("format", ["svg", "pdf"])
def test_plots_repeat_byte_for_byte_across_threads(format):
    analysis = study([AWKWARD[0], r"$\nope$", "long name " * 30])
    draws = [
        lambda: plots.interval_plot(analysis, format),
        lambda: plots.difference_plot(analysis, format),
        lambda: plots.distribution_plot(analysis, format),
        lambda: plots.power_plot({r"_$\nope$": [(10, 0.2), (50, 0.7)], "none": []}, format),
        lambda: plots.coherence_plot({20: [0.1, -0.05], 50: [0.2], 100: []}, format),
    ]
    with ThreadPoolExecutor(4) as pool:
        drawn = list(pool.map(lambda draw: draw(), draws + draws[:2]))
    assert drawn[:2] == drawn[5:]
    assert len(set(drawn)) == 5
    assert all(data.startswith(b"%PDF" if format == "pdf" else b"<?xml") for data in drawn)
    assert not any(b"CreationDate" in data or b"dc:date" in data for data in drawn)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_script_that_the_font_lacks_stays_text_in_svg():
    name = "模型 <b> -->"
    svg = ElementTree.fromstring(plots.interval_plot(study([name, "B\x00"]), "svg"))
    assert name in [text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert b"<text" not in plots.interval_plot(study(["a --> <b>", "B"]), "svg")


@pytest.mark.parametrize("plot", [plots.interval_plot, plots.difference_plot, plots.distribution_plot])
def test_a_single_rating_can_be_drawn(plot):
    analysis = analyze([Rating("i", "r", "A", 1)], "binary")
    assert ElementTree.fromstring(plot(analysis, "svg")).get("width") == "396pt"
    with pytest.raises(ValueError, match="svg or pdf"):
        plot(analysis, "png")
