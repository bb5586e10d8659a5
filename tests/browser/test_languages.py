"""Rating in German and Spanish, and in a mirrored layout. The Arabic sample is model-written."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click, serious
from tests.lab import Lab

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

MAKE_STUDIES = """
import json, pathlib, tempfile
from annotate.actions import studies
from annotate.actions.outputs import import_outputs
from annotate.designs import PRESETS
from tests import build, samples
article = "ضرب زلزال قوي المدينة يوم الاثنين. وصلت فرق الإنقاذ إلى 12 قرية، وأنقذت العشرات من تحت الأنقاض."
rows = [
    ["article", "control", "value", "system", "summary"],
    [article, "topic", "جهود الإنقاذ", "one", "أنقذت الفرق العشرات في 12 قرية."],
    [article, "topic", "جهود الإنقاذ", "two", "ضرب زلزال المدينة."],
]
with tempfile.TemporaryDirectory() as folder:
    import_outputs(samples.write_csv(pathlib.Path(folder, "outputs.csv"), rows), "earthquake")
Corpus.objects.filter(name="earthquake").update(language="ar")
plans = {
    "arabic": (Corpus.objects.get(name="earthquake"), "control", ["one", "two"]),
    "marks": (Corpus.objects.get(is_demo=True), "marks", ["Entity-focused", "Lead-3"]),
}
found = {}
for name, (corpus, key, systems) in plans.items():
    plan = studies.StudyPlan(f"Languages, {name}", PRESETS[key], systems, items=1, practice=name == "marks")
    study = build.opened(studies.create_study(corpus, plan))
    found[name] = [each.get_absolute_url() for each in build.invite(study, 2)]
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def links(site, account):
    return json.loads(Lab(site.log.parent).python(MAKE_STUDIES))


def test_a_rater_changes_language_and_loses_nothing(visitor, links):
    page = visitor(links["marks"][0], locale="de-AT")
    expect(page.get_by_text("Von einem KI-Modell übersetzt")).to_be_visible()
    click(page, "Mit einer kurzen Übung beginnen", "link")
    page.locator(".marker .prose").get_by_text("900", exact=True).click()
    page.get_by_role("button", name="widerlegt").first.click()
    expect(page.get_by_text("„900“ als widerlegt markiert.")).to_be_visible()
    page.get_by_role("checkbox", name="Keine Fehler").last.check()
    click(page, "Meine Antworten prüfen")
    expect(page.locator("#lesson")).to_contain_text("Genau so.")
    assert not serious(page)
    click(page, "Weiter", "link")

    # The switch comes before the draft has been saved.
    page.get_by_role("checkbox", name="Keine Fehler").first.check()
    click(page, "Español", "link")
    expect(page.get_by_role("checkbox", name="Sin errores").first).to_be_checked()
    expect(page.locator("[data-status]")).to_have_text("Guardado")
    page.get_by_role("checkbox", name="Sin errores").last.check()
    click(page, "Enviar")
    expect(page.get_by_text("Tenemos su respuesta.")).to_be_visible()

    # A correction has no draft.
    click(page, "Revisar o corregir", "link")
    click(page, "Pantalla", "link")
    page.get_by_text("Comentar o notificar").click()
    page.get_by_label("Comentario").fill("Casi.")
    click(page, "English", "link")
    expect(page.get_by_label("Comment")).to_have_value("Casi.")
    expect(page.get_by_label("Comment")).to_be_visible()


def test_marks_are_not_carried_onto_a_practice_text_in_another_language(visitor, links):
    page = visitor(links["marks"][1] + "?start", locale="es")
    page.locator(".marker .prose").get_by_text("900", exact=True).click()
    page.get_by_role("button", name="contradicho").first.click()
    expect(page.locator(".marks li")).to_have_count(1)
    click(page, "English", "link")
    expect(page.get_by_text("Drag over the wrong words").first).to_be_visible()
    expect(page.locator(".marks li")).to_have_count(0)


def left_edge(page, selector, character):
    """Where one character of an element's first text is drawn."""
    return page.locator(selector).first.evaluate(
        """(element, character) => {
            const range = new Range(), text = element.firstChild, place = text.data.lastIndexOf(character);
            range.setStart(text, place);
            range.setEnd(text, place + 1);
            return range.getBoundingClientRect().left;
        }""",
        character,
    )


def test_an_arabic_corpus_is_mirrored_and_english_still_reads_from_the_left(visitor, links):
    page = visitor(links["arabic"][0])
    click(page, "Start", "link")
    assert page.locator(".source").bounding_box()["x"] > page.locator("#sheet").bounding_box()["x"]
    expect(page.locator(".source mark")).to_have_text(["الإنقاذ"])
    assert not serious(page)
    for key in "5511":
        page.keyboard.press(key)
    click(page, "Submit")
    assert left_edge(page, "h1", "Y") < left_edge(page, "h1", "!")

    phone = visitor(links["arabic"][1] + "?start", locale="de", **PHONE)
    expect(phone.get_by_role("button", name="Senden")).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
