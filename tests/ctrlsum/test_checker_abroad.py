"""The checks on corpora that are not in English, with the real multilingual model."""

from dataclasses import replace

import pytest

from ctrlsum.checks import POLICIES, skipped_for
from ctrlsum.text import sentences
from tests.ctrlsum.stories import ON_WEATHER, STORIES_ABROAD, attempt_abroad

DEFAULT = POLICIES["default"]
ONE_OF_EACH = {story["language"]: story for story in STORIES_ABROAD}
each_language = pytest.mark.parametrize("story", ONE_OF_EACH.values(), ids=ONE_OF_EACH)


def stopped(checker, attempt):
    """The reasons for which the first summary is stopped, by check."""
    findings = checker.check(attempt, DEFAULT)[0]
    return {finding.name: finding.reason for finding in findings if finding.outcome != "pass"}


@pytest.mark.parametrize("story", STORIES_ABROAD, ids=lambda story: story["language"])
def test_sound_summaries_are_accepted_without_review(checker, story):
    for findings in checker.check(attempt_abroad(story), DEFAULT):
        assert [finding.name for finding in findings if finding.outcome != "pass"] == []
        assert [finding.name for finding in findings if not finding.judged] == ["entities", "faithfulness"]


@each_language
def test_faults_are_stopped(checker, story):
    first, second = story["summaries"]
    lifted = sentences(story["article"], story["language"])[1]
    assert "topic" in stopped(checker, attempt_abroad(story, (second, first)))
    assert "grounding" in stopped(checker, attempt_abroad(story, (story["ungrounded"], second)))
    assert "copy" in stopped(checker, attempt_abroad(story, (f"{first} {lifted}", second)))
    assert "another language" in stopped(checker, attempt_abroad(story, (ON_WEATHER, second)))["language"]


def test_the_language_is_detected_and_features_of_another_are_not_used(checker):
    attempt = attempt_abroad(ONE_OF_EACH["de"])
    as_english = checker.article_features(attempt.article, "en")
    found = checker.check(replace(attempt, language=""), DEFAULT, None, as_english)
    assert found == checker.check(attempt, DEFAULT)
    assert all("multilingual" in each.signature for each in found[0] if each.name == "grounding")


def test_a_language_that_no_model_reads_gets_the_checks_that_need_none(checker):
    article = "Mvua kubwa ilinyesha usiku kucha na mto ulifurika. Watu wengi walilazimika kuhama makazi yao."
    summary = "Kulikuwa na mafuriko makubwa. Mvua ilikuwa nyingi sana. Wakazi walihama nyumba zao."
    story = {"language": "sw", "article": article, "aspects": ["hali ya hewa"], "summaries": [summary]}
    assert skipped_for("sw") == ["topic", "entities", "grounding", "faithfulness"]
    assert stopped(checker, attempt_abroad(story)) == {}
    assert list(stopped(checker, attempt_abroad(story, [f"{summary} {article}"]))) == ["copy"]
