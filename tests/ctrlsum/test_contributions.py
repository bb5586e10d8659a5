import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control.contributions import extract_contributions

PAPERS = {
    "latex": "\\begin{abstract}Short.\\end{abstract}\n\\section{Introduction}\nSoil dries. Our main "
    "contributions are as follows:\n\\begin{itemize}\n\\item We build a probe.\n\n"
    "\\item We test it.\n\\end{itemize}\n"
    "The rest of the paper says how.\n\\section{Method}\nWires.",
    "markdown": "# Probes\n\n## 1 Introduction\n\nSoil dries. We make two contributions:\n\n"
    "- We build a probe.\n- We test it.\n\nThe rest of the paper says how.\n\n## 2 Method\n\nWires.",
    "running text": "Soil dries. In short, the contributions of this paper are: (1) We build a probe. "
    "(2) We test it. The rest of the paper says how.",
    "plain text": "I. INTRODUCTION\nSoil dries. Our contributions are twofold.\n• We build\na probe.\n"
    "• We test it.\nThe rest of the paper says how.\nII. METHOD\nWires.",
}


@pytest.mark.parametrize("paper", PAPERS.values(), ids=PAPERS)
def test_the_list_becomes_the_reference_and_leaves_the_introduction(paper):
    found = extract_contributions(paper)
    assert found.source == "Soil dries. The rest of the paper says how."
    assert found.reference == "We build a probe. (2) We test it."


@pytest.mark.parametrize(
    "paper",
    [
        "Soil dries. The contributions of wind are small. See (1) and (2) below.",
        "Soil dries. Our contributions are: (1) a probe.",
        "\\section{Introduction}\nSoil dries.\n\\section{End}\nOur contributions are: (1) a; (2) b.",
    ],
)
def test_a_paper_with_no_such_list_in_its_introduction_is_left_out(paper):
    assert extract_contributions(paper) is None


@given(
    st.lists(st.sampled_from(["Soil dries. ", "Our contributions are: ", "(1) ", "• ", "a probe", "\n\n"]))
)
def test_what_is_extracted_comes_from_the_paper(pieces):
    paper = "".join(pieces)
    if found := extract_contributions(paper):
        assert len(found.claims) > 1 and all(claim in " ".join(paper.split()) for claim in found.claims)
