"""The rubric editor, editing a draft, a researcher's own items, and recognisable systems."""

import html
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.actions import studies, work
from annotate.designs import PRESETS, Exercise
from annotate.designs.plan import ListedItem, StudyPlan
from annotate.formats.item_lists import item_list_text, parse_item_list
from annotate.models import Candidate, Output, Study
from annotate.queries.inputs import draw_of
from annotate.queries.plans import design_file, plan_of
from annotate.queries.sampling import about_systems, sampling
from tests import build, samples

BOTH = {"systems": ["alpha", "beta"], "target": "alpha"}
IDS = [article["id"] for article in samples.ARTICLES]


@pytest.fixture
def corpus(tmp_path):
    return build.study(tmp_path, items=6).corpus


def draft(corpus, design=PRESETS["quality"], **options):
    return studies.create_study(corpus, StudyPlan("Draft", design, ["beta", "alpha"], 3, **options))


def fresh(study=None):
    return Study.objects.get(pk=study.pk) if study else Study.objects.latest("pk")


def create(researcher, corpus, key, fields):
    return researcher.post(reverse("new_study", args=[corpus.pk, key]), BOTH | fields, follow=True)


def edit(researcher, study, fields, **options):
    return researcher.post(reverse("edit_study", args=[study.pk]), fields, follow=True, **options)


def test_an_untouched_preset_stays_that_preset(researcher, corpus):
    Output.objects.filter(system__name="alpha").update(text="Alpha wrote this.")
    Output.objects.filter(system__name="beta").update(text="Beta wrote that.")
    for key, preset in PRESETS.items():
        create(researcher, corpus, key, {"systems": ["alpha", "beta", "Lead-3", "Reference"]})
        design = fresh().design
        assert design.name == preset.name
        assert [page.exercises for page in design.pages] == [page.exercises for page in preset.pages]


def test_a_form_of_release_0_1_still_makes_its_study(researcher, corpus):
    old = {"form": "StudyForm", "name": "Old", "systems": ["alpha"], "items": 2, "raters_per_item": 1}
    old |= {"instructions": "Go.", "check_every": 0, "seed": 0}
    researcher.forge(reverse("new_study", args=[corpus.pk, "quality"]), old | {"practice": "on"})
    assert fresh().design == replace(PRESETS["quality"], instructions="Go.")
    own = {"form-TOTAL_FORMS": 6, "form-INITIAL_FORMS": 0, "form-0-name": "A", "form-0-question": "A?"}
    own |= {"form-2-name": "B", "form-2-question": "B?", "form-2-anchors": "-\n+", "show_source": "on"}
    researcher.forge(reverse("new_study", args=[corpus.pk, "custom"]), old | own)
    (page,) = fresh().design.pages
    assert [(each.scale, each.anchors) for each in page.criteria] == [("binary", ()), ("ordinal", ("-", "+"))]
    assert page.show_source and not page.show_control


def test_a_preset_is_edited_reordered_and_mixed(researcher, corpus):
    fields = {"form-0-DELETE": True, "form-1-anchors": "Bad\n(no label)\nGood", "form-2-question": "True?"}
    fields |= {"form-4-name": "Order", "form-4-question": "Rank.", "form-4-kind": "rank", "form-4-ORDER": 0}
    page = create(researcher, corpus, "quality", fields).text
    design = fresh().design
    assert design.name == "Summary quality (edited)"
    assert [each.name for each in design.criteria] == ["Order", "Coherence", "Consistency", "Relevance"]
    assert design.criteria[1].anchors == ("Bad", "", "Good")
    assert [bool(each.practice) for each in design.pages] == [False, False, True, True]
    assert "questions are gone: 2" in page and "may need a look: 1" in page


def test_editing_a_draft_keeps_its_raters_links(researcher, corpus):
    study = draft(corpus, seed=4, long_source=30, screens_per_rater=50)
    (rater,) = build.invite(study)
    before = design_file(study)
    edit(researcher, study, {})
    assert design_file(fresh(study)) == before
    edit(researcher, study, {"items": 2, "raters_per_item": 1, "separate": False, "systems": ["alpha"]})
    study = build.opened(study)
    assert (study.items.count(), study.pool.slots.count(), study.systems) == (2, 2, ["alpha"])
    assert study.design.pages[0].exercises[3].answers == {"4-1": (4, 5), "4-2": (1, 2)}
    assert len(build.rate_all(study.pool.enrolments.get(key=rater.key))) == 2


def test_a_stale_edit_or_one_after_opening_is_refused(researcher, corpus):
    study = draft(corpus)
    tab = researcher.get(reverse("edit_study", args=[study.pk]))
    edit(researcher, study, {"form-0-question": "Does it read well?"})
    refused = edit(researcher, study, {"form-1-question": "Mine?"}, page=tab)
    assert "Fluency: Does it read well?" in refused.text and "Mine?" in refused.text
    work.set_open(study.pool, True)
    assert "Only a draft study can be edited" in edit(researcher, study, {}, page=refused).text
    assert fresh(study).design.criteria[0].question == "Does it read well?"


def test_a_refused_edit_leaves_the_draft_whole(researcher, corpus):
    study = draft(corpus)
    items = list(study.items.values_list("pk"))
    assert "no article with that id" in edit(researcher, study, {"item_list": "nothing"}).text
    assert list(study.items.values_list("pk")) == items


def test_a_gold_item_is_written_answered_and_outlives_its_scale(researcher, corpus):
    study = draft(corpus, practice=False)
    texts = {"source": "It rained.", "summary_1": "It rained.", "summary_2": "Rain it.", "feedback": "Order."}
    sheet = researcher.post(reverse("exercise", args=[study.pk]) + "?page=1&use=gold", texts, follow=True)
    address = sheet.wsgi_request.get_full_path()
    researcher.post(address, {"1-1": 5, "range-1-1": 3}, page=sheet)
    written = Exercise("It rained.", ("It rained.", "Rain it."), {"1-1": (3, 5)}, "Order.")
    assert fresh(study).design.pages[1].gold == (written,)
    assert (
        "changed or removed this item" in researcher.post(address, {"1-1": 1}, page=sheet, follow=True).text
    )
    page = edit(researcher, study, {"form-1-anchors": "No\nYes", "practice": True}).text
    assert "lost right answers" in page and "Not used: no right answer" in page
    assert fresh(study).design.pages[1].gold == (replace(written, answers={}),)
    assert fresh(study).design.pages[0].practice


def test_the_design_file_downloads_and_imports(researcher, corpus):
    study = draft(corpus, seed=9)
    text = researcher.get(reverse("design_file", args=[study.pk])).text
    for content, made in ((text.replace("seed", "sead"), False), (text.replace("\n", "\r\n"), True)):
        upload = SimpleUploadedFile("mine.toml", content.encode("utf-8-sig"))
        page = researcher.post(
            reverse("studies", args=[corpus.pk]), {"form": "DesignFileForm", "file": upload}
        ).text
        assert (fresh() != study) == made == ("mine.toml: sead" not in page)
    assert plan_of(fresh()) == plan_of(study)


def test_own_items_are_all_rated_and_the_methods_say_who_chose_them(researcher, corpus):
    table = SimpleUploadedFile(
        "items.csv", f"My items\n\nID;Note\n{IDS[4]};a\n\n{IDS[1]};b\n{IDS[4]};c".encode()
    )
    for fields in ({"item_list": f" {IDS[4]}\n\n{IDS[1]}\tEntity\n"}, {"item_file": table}):
        create(researcher, corpus, "control", fields | {"items": 1})
        assert set(fresh().items.values_list("article__key", flat=True)) == {IDS[1], IDS[4]}
        assert "researchers chose the 2 items" in sampling(fresh()) and "at random" not in sampling(fresh())


def test_every_listed_item_that_cannot_be_rated_is_named(researcher, corpus):
    page = create(researcher, corpus, "control", {"item_list": f"{IDS[0]}\n{IDS[9]}\n{IDS[1]}\tentity\tZed"})
    assert "cannot be rated: 2" in page.text and "do not all have a summary" in page.text
    assert "do not all answer that request" in page.text and Study.objects.count() == 1


CELL = st.text('ab "\t\n,', min_size=1, max_size=6).map(lambda text: f"x{text}y")


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.builds(ListedItem, CELL, st.sampled_from(["", "topic"]), CELL | st.just("")), unique=True))
def test_a_list_comes_back_from_its_text(entries):
    assert parse_item_list(item_list_text(entries)) == tuple(entries)


def test_a_recognisable_system_is_pointed_out_and_normalised(researcher, corpus):
    for output in Output.objects.filter(system__name="beta"):
        Output.objects.filter(pk=output.pk).update(text=output.text.lower().replace(".", " ."))
    study = draft(corpus)
    page = researcher.get(study.get_absolute_url())
    assert "100% of the summaries by beta have no capital letters" in html.unescape(page.text)
    assert "could have told systems apart" in about_systems(study, draw_of(study))
    address = reverse("study_design", args=[study.pk])
    assert "could tell these" not in researcher.post(address, {"normalise": ""}, page=page, follow=True).text
    methods = about_systems(study, draw_of(study))
    assert "detokenised and recased" in methods and "told systems apart" not in methods
    assert not any(each.text.islower() for each in Candidate.objects.filter(item__study=study))
    assert all(each.text.islower() for each in Output.objects.filter(system__name="beta"))
