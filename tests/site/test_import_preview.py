"""What an upload's preview says of a file, and the user's choices on that page."""

import io

import openpyxl
import pytest
from bs4 import BeautifulSoup

from annotate.actions import importer
from annotate.actions.imports import Target, ingest
from annotate.actions.projects import project_named
from annotate.models import Article, Output, Rating
from tests import build
from tests.formats.files import CLOSE, FERRY, LOOSE, json_lines, table


@pytest.fixture
def uploaded(user):
    def upload(path, page="articles"):
        record = importer.receive(project_named(), user, "news", [(path.name, io.BytesIO(path.read_bytes()))])
        return f"{record.get_absolute_url()}?for={page}"

    return upload


def send(client, url, **changes):
    """The page's choices as they stand, but for `changes`."""
    form = BeautifulSoup(client.get(url).text, "html.parser").select_one("main form[method=post]")
    data = {"form": "MappingForm"}
    for option in form.select("option[selected]"):
        data[option.parent["name"]] = option["value"]
    for box in form.select("input[checked]"):
        data.setdefault(box["name"], []).append(box["value"])
    return client.post(url, data | changes, follow=True).text


def test_a_batch_shows_what_is_left_out_and_a_criterion_can_be_unticked(researcher, uploaded, tmp_path):
    header = (
        "WorkerId,Input.text,Input.summary,Answer.fluency4.4,Answer.fluency5.5,Answer.mood,Answer.tone,Reject"
    )
    rows = [[w, FERRY, CLOSE, True, False, 2, "Good", why] for w, why in (("W1", ""), ("W2", "Too fast"))]
    url = uploaded(table(tmp_path, header, *rows).path)
    page = researcher.get(url).text
    assert "score for Fluency" in page and "is marked: 1 (row 3)" in page and "Answers left out: 1" in page
    assert "score for Tone" not in send(researcher, url, recode="Good=3", again="1")
    assert "score for Tone" in send(researcher, url, recode="Good=3", scores=["Answer.tone"], again="1")
    assert "Tick at least one" in send(researcher, url, scores=[])
    assert not Rating.objects.exists()
    assert "is marked: 1 (row 3)" in send(researcher, url, scores=["Answer.fluency"])
    assert list(Rating.objects.values_list("criterion", "value")) == [("Fluency", 4)]


def test_the_sheet_and_a_header_with_a_line_break_are_chosen_and_reach_the_job(
    researcher, uploaded, tmp_path
):
    book = openpyxl.Workbook()
    for title in ("May", "June"):
        tab = book.create_sheet(title)
        tab.append(["id", "Full\nstory"])
        tab.append([1, f"News of {title}."])
    book.save(tmp_path / "t.xlsx")
    url = uploaded(tmp_path / "t.xlsx")
    page = researcher.get(url).text
    assert "both fit" in page and '<option value="June">' in page
    send(researcher, url + "&sheet=June", article="Full story")
    build.run_jobs("import")
    assert Article.objects.get().text == "News of June."


def test_an_encoding_is_chosen_and_a_wrong_one_is_named(researcher, uploaded, tmp_path):
    (tmp_path / "t.csv").write_bytes("article\nCafé\n".encode("cp850"))
    url = uploaded(tmp_path / "t.csv")
    assert "There is no encoding" in researcher.get(url + "&encoding=klingon").text
    send(researcher, url + "&encoding=cp850")
    assert Article.objects.get().text == "Café"


def test_a_doubt_about_the_output_is_settled_on_the_page(researcher, uploaded, tmp_path):
    path = table(tmp_path, "article,model,output,prediction", [FERRY, "x", CLOSE, LOOSE]).path
    url = uploaded(path, "outputs")
    assert "could be the system" in send(researcher, url)
    send(researcher, url, summary="output")
    assert Output.objects.get().text == CLOSE


def test_an_empty_output_is_stored_and_counted(tmp_path):
    source = table(tmp_path, "article,model,summary", [FERRY, "x", ""], [FERRY, "y", CLOSE])
    assert importer.import_table(source, "", Target.named("news"))[1].endswith("outputs 2. Empty outputs: 1.")
    assert Article.objects.get().reference == ""


def test_an_article_keeps_all_its_references_and_a_repeat_adds_none(researcher, tmp_path):
    source = json_lines(tmp_path, *({"id": 1, "article": FERRY, "summary": text} for text in (CLOSE, LOOSE)))
    assert "further references 1" in str(ingest(source, "news"))
    assert "All were there already" in str(ingest(source, "news"))
    article = Article.objects.get()
    assert (article.reference, article.more_references) == (CLOSE, [LOOSE])
    assert LOOSE in researcher.get(article.get_absolute_url()).text


def test_a_second_tab_is_told_that_its_choices_came_too_late(researcher, uploaded, tmp_path):
    url = uploaded(table(tmp_path, "article,story", [FERRY, LOOSE]).path)
    second_tab = researcher.get(url)
    assert "were not applied" not in send(researcher, url)
    page = researcher.post(url, {"article": "story"}, page=second_tab, follow=True).text
    assert "were not applied" in page and Article.objects.get().text == FERRY
