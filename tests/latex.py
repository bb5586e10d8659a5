"""Compiling tables as a two-column paper would."""

import re
import subprocess

from tests.lab import program


def problems_in_a_paper(folder, tables, preamble=r"\usepackage{booktabs}", points=10):
    """What pdflatex complains of: errors, overfull boxes and tables taller than a page."""
    body = "\\clearpage\n".join(tables)
    source = f"\\documentclass[twocolumn,{points}pt]{{article}}{preamble}\\begin{{document}}\nText.\n{body}"
    (folder / "paper.tex").write_text(f"{source}\\end{{document}}", encoding="utf-8")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    return re.findall(r"^(?:!|Overfull|.*Float too large).*", done.stdout, re.MULTILINE)
