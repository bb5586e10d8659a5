"""The language of participants' pages, and the English of everything else."""

import io
from dataclasses import replace

import openpyxl
import pytest
from bs4 import BeautifulSoup
from django.core.management import CommandError, call_command
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import translation
from django.utils.translation import trans_real

from annotate.actions import rating
from annotate.designs import PRESETS, Criterion, Page, Sheet
from annotate.designs.practice import translated
from annotate.forms.crowd import CONSENT
from annotate.languages import catalogues
from annotate.models import Corpus, Rating
from annotate.queries.languages import corpus_language
from annotate.queries.work import personal_place
from tests import build
from tests.pages import PageClient
from tests.site.crowd import recruit


def speaking(language):
    return PageClient(headers={"Accept-Language": language})


def corpus_is_in(language):
    Corpus.objects.update(language=language)


def document(response):
    return BeautifulSoup(response.content, "html.parser")


def first_screen(study, client):
    return client.get(build.invite(study)[0].get_absolute_url() + "?start")


@pytest.mark.parametrize(
    ("chosen", "corpus", "browser", "expected"),
    [
        ("", "", "", "en"),
        ("", "en", "es-MX,en;q=0.5", "es"),
        ("", "de", "es", "de"),
        ("en", "de", "es", "en"),
        ("es", "de", "de", "es"),
        ("", "fr", "fr,de;q=0.8,es;q=0.9", "es"),
        ("", "mul", "en-GB,de;q=0.9", "en"),
        ("../de", "", "de;q=0, not a language", "en"),
    ],
)
def test_a_choice_comes_before_the_corpus_and_the_corpus_before_the_browser(
    tmp_path, chosen, corpus, browser, expected
):
    link = build.invite(build.study(tmp_path))[0].get_absolute_url()
    client = speaking(browser)
    client.get(link)  # The process has now cached the study.
    corpus_is_in(corpus)
    page = document(client.get(link, {"language": chosen}, follow=True))
    headings = {"en": "Thank you for rating", "de": "Danke, dass Sie bewerten", "es": "Gracias por evaluar"}
    assert (page.html["lang"], page.h1.text) == (expected, headings[expected])
    credits = {"en": [], "de": ["Von einem KI-Modell übersetzt"], "es": ["Traducido por un modelo de IA"]}
    assert [note.text for note in page.select("#translated")] == credits[expected]


def test_the_switch_keeps_prolifics_parameters(paid, prolific, client):
    address = reverse("join", args=[paid.pool.key], query=prolific.arrive())
    link = document(client.get(address)).find("a", string="Español")["href"]
    response = client.get(address.partition("?")[0] + link, follow=True)
    assert response.redirect_chain == [(address, 302)]
    assert "He leído lo anterior" in response.text


def test_a_writers_pages_follow_the_corpus_too(tmp_path, client):
    campaign = build.campaign(tmp_path)
    corpus_is_in("de")
    for address in (reverse("join", args=[campaign.pool.key]), build.writer(campaign).get_absolute_url()):
        assert document(client.get(address, follow=True)).html["lang"] == "de"


def test_a_right_to_left_corpus_mirrors_an_english_page(tmp_path, client):
    study = build.study(tmp_path)
    corpus_is_in("ar")
    page = document(first_screen(study, client))
    assert (page.html["lang"], page.html["dir"]) == ("en", "rtl")
    assert {text["lang"] for text in page.select(".prose")} == {"ar"}


def test_researchers_pages_stay_english(researcher, tmp_path):
    study = build.study(tmp_path)
    corpus_is_in("de")
    researcher.defaults["HTTP_ACCEPT_LANGUAGE"] = "de"
    link = build.invite(study)[0].get_absolute_url()
    assert "Gracias por evaluar" in researcher.get(link, {"language": "es"}, follow=True).text
    assert translation.get_language() == "en"
    page = researcher.get(reverse("study_design", args=[study.pk]))
    assert "Control Accuracy" in page.text and not document(page).select(".languages")
    assert "There is no such page" in researcher.get("/nowhere/").text


def test_errors_before_the_view_are_translated(tmp_path):
    client = speaking("de")
    assert "Diese Seite gibt es nicht" in client.get("/rate/cut-short/").text
    address = reverse("join", args=[build.campaign(tmp_path).pool.key])
    assert "Erlauben Sie Cookies" in client.forge(address, {"csrfmiddlewaretoken": "stale"}).text


def test_what_a_german_rater_sends_is_stored_in_english(tmp_path):
    study, client = build.study(tmp_path), speaking("de")
    screen = first_screen(study, client)
    address = document(screen).form["action"]
    refused = client.post(address, {"1-1": 3}, page=screen)
    assert "Treffsicherheit braucht eine Antwort von 1 bis 5." in refused.text
    client.post(address, {"1-2": 1, "2-1": 2, "2-2": 5}, page=refused)
    assert set(Rating.objects.values_list("criterion", flat=True)) == {
        "Control Accuracy",
        "Control Relevance",
    }


def test_cached_buttons_are_not_shown_in_another_raters_language(tmp_path):
    study = build.study(tmp_path, "factual")
    for language, yes in (("de", "Ja"), ("en", "Yes"), ("es", "Sí")):
        assert document(first_screen(study, speaking(language))).select_one(".scale b").text == yes


def test_a_researchers_own_words_are_never_translated():
    preset = PRESETS["quality"].criteria[0]
    with translation.override("de"):
        assert (preset.shown_name, preset.shown_anchors[3]) == ("Sprachfluss", "Gut")
        edited = replace(preset, question="Does it flow?")
        assert (edited.shown_name, edited.shown_anchors[3]) == ("Fluency", "Good")
        own = Criterion("Errors", "Which?", "marks", settings={"categories": ["unsupported", "rude"]})
        (question,) = Sheet(Page((own,)), "", "none", "", ("Text",)).questions
        assert "unbelegt" not in question.kind.field(question, "")


@pytest.mark.parametrize("language", ["de", "es"])
def test_every_presets_practice_is_translated_and_keeps_its_right_answers(language):
    for page in (page for design in PRESETS.values() for page in design.pages):
        english = Sheet.of_exercise(page, page.practice)
        with translation.override(language):
            sheet, lesson = translated(english)
            answers = sheet.parse(
                {
                    name: str(right[0]).replace("any:", "unsupported:")
                    for name, right in sheet.right_answers.items()
                }
            )
            assert sheet.corrections(answers) == {}
        assert lesson != page.practice.lesson and not set(sheet.texts) & set(english.texts)


def test_consent_and_pay_are_translated_but_the_researchers_paragraph_is_not(researcher, tmp_path):
    consent = f"{CONSENT}\n\nWrite to the lab."
    recruitment = recruit(researcher, build.study(tmp_path).pool, consent=consent, currency="EUR")
    text = speaking("de").get(reverse("join", args=[recruitment.pool.key])).text
    for part in ("Die Teilnahme ist freiwillig", "Wir speichern Ihre", "Write to the lab.", "0,25\xa0€"):
        assert part in text
    assert recruitment.consent == consent


def test_a_spreadsheet_from_a_german_page_can_be_sent_back_from_a_spanish_one(tmp_path):
    (rater,) = build.invite(build.study(tmp_path, "factual", items=1))
    address = reverse("spreadsheet", args=[rater.key])
    book = openpyxl.load_workbook(io.BytesIO(speaking("de").post(address, {"download": ""}).content))
    assert book["Instructions"]["A1"].value.startswith("Geben Sie an")
    book["Part 1"]["F2"], book["Part 1"]["F3"] = "yes", "no"
    book.save(tmp_path / "filled.xlsx")
    with (tmp_path / "filled.xlsx").open("rb") as file:
        response = speaking("es").post(address, {"form": "SpreadsheetForm", "file": file})
    assert "Pantallas guardadas: 1." in response.text


def test_a_decimal_comma_does_not_reach_an_attribute():
    page = Template('{% extends "base.html" %}{% block content %}<meter value="{{ share }}">{% endblock %}')
    with translation.override("de"):
        assert 'value="0.5"' in page.render(Context({"share": 0.5}))


def test_knowing_the_corpuss_language_costs_a_rater_no_statement(tmp_path):
    (rater,) = build.invite(build.study(tmp_path))
    rating.next_lease(rater)
    corpus_is_in("es")
    enrolment = personal_place(rater.key, "rating")
    with CaptureQueriesContext(connection) as statements:
        assert corpus_language(enrolment.pool) == "es"
    assert len(statements) == 0


@pytest.fixture
def restart(settings, tmp_path):
    """Gives the site a locale folder of its own, and returns a function that has it read again."""

    def forget():
        catalogues.offered.cache_clear()
        catalogues.for_scripts.cache_clear()
        trans_real._translations.clear()

    settings.LOCALE_PATHS = [tmp_path / "locale"]
    yield forget
    forget()


def translate(path, english, other):
    path.write_text(
        path.read_text().replace(f'msgid "{english}"\nmsgstr ""', f'msgid "{english}"\nmsgstr "{other}"')
    )


def test_a_researcher_adds_a_language(tmp_path, restart):
    call_command("translations", "ar")
    path = catalogues.source_path(tmp_path / "locale", "ar")
    translate(path, "Submit", "إرسال")
    translate(path, "Saved", "تم الحفظ")
    translate(path, "Summary %(number)s", "الملخص %(numero)s")
    with pytest.raises(CommandError, match=r"placeholders and tags:\nSummary %\(number\)s"):
        call_command("translations")
    path.write_text(path.read_text().replace("numero", "number"))
    call_command("translations")
    restart()

    page = document(first_screen(build.study(tmp_path), speaking("ar")))
    assert (page.html["lang"], page.html["dir"], page.select_one(".primary").text) == ("ar", "rtl", "إرسال")
    assert "الملخص 2" in page.text and "Use a spreadsheet" in page.text
    assert '"Saved": ["\\u062a' in page.select_one("#translations").text


@pytest.mark.parametrize("codes", [[], ["en"], ["../de"], ["german"]])
def test_the_command_needs_a_language(restart, codes):
    with pytest.raises(CommandError, match="language"):
        call_command("translations", *codes)
