"""After an erasure, the researcher learns what still holds the person's work."""

from bs4 import BeautifulSoup
from django.urls import reverse

from annotate.actions.backups import note_backup
from annotate.actions.releases import start_release
from annotate.actions.training import start_training
from annotate.models import Article, Erasure
from ctrlsum.training import preset
from modelsvc import artifacts
from tests import build


def released(corpus):
    release = start_release(corpus, "cc-by-4.0")
    build.run_jobs("release")
    release.refresh_from_db()
    return release


def summaries_of(release):
    return (artifacts.folder(release.artifact) / "summaries.jsonl").read_text()


def erase(researcher, submission):
    enrolment = submission.lease.enrolment
    return researcher.forge(reverse("erase", args=[enrolment.pk]), follow=True)


def section(response, name):
    return " ".join(BeautifulSoup(response.text, "html.parser").find(id=name).get_text().split())


def test_releases_models_and_backups_are_listed_and_a_new_release_is_offered(researcher, tmp_path):
    campaign = build.campaign(tmp_path, articles=2)
    corpus = campaign.corpus
    Article.objects.update(split="train")
    build.written(campaign)
    released(corpus)
    note_backup(tmp_path / "before.zip")
    leaver = build.written(campaign, texts=["The leaver's first text.", "The leaver's second text."])
    second = released(corpus)
    start_training(corpus, "tuned", preset("quick", "topic_phrases"), second)
    note_backup(tmp_path / "during.zip")

    page = erase(researcher, leaver)
    assert "version 2" in section(page, "releases") and "version 1" not in section(page, "releases")
    assert "tuned" in section(page, "models")
    assert "during.zip" in section(page, "backups") and "before.zip" not in section(page, "backups")

    address = Erasure.objects.get().get_absolute_url()
    assert address in researcher.get(corpus.project.get_absolute_url()).text
    researcher.post(address, {"corpus": corpus.pk})
    researcher.forge(address, {"corpus": corpus.pk})
    build.run_jobs("release")
    third = corpus.releases.latest("version")
    assert (third.version, third.licence) == (3, "cc-by-4.0")
    assert ["leaver" in summaries_of(each) for each in (second, third)] == [True, False]
    assert "version 3 is without their work" in section(researcher.get(address), "releases")


def test_with_nothing_left_the_researcher_is_back_at_the_campaign(researcher, tmp_path):
    campaign = build.campaign(tmp_path)
    assert erase(researcher, build.written(campaign)).redirect_chain == [(campaign.get_absolute_url(), 302)]


def test_a_release_with_erased_work_says_so_until_it_is_withdrawn(researcher, tmp_path):
    campaign = build.campaign(tmp_path, articles=2)
    build.written(campaign)
    before = released(campaign.corpus)
    leaver = build.written(campaign, texts=["The leaver's first text.", "The leaver's second text."])
    holding = released(campaign.corpus)
    erase(researcher, leaver)
    after = released(campaign.corpus)
    pages = [researcher.get(each.get_absolute_url()).text for each in (before, holding, after)]
    assert ["has since been erased" in page for page in pages] == [False, True, False]
    listing = reverse("releases", args=[campaign.corpus_id])
    assert researcher.get(listing).text.count("Holds erased work") == 1
    researcher.post(holding.get_absolute_url(), {"withdraw": ""})
    assert "Holds erased work" not in researcher.get(listing).text
