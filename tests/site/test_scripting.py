"""Studies and campaigns from the command line and the API."""

import io
import json
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.actions import launching, projects, raters
from annotate.errors import Refused
from annotate.models import Campaign, Corpus, Enrolment, Event, Pool, Study
from annotate.queries.links import personal_links
from modelsvc.models import Job
from tests import build, samples


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def links_in(printed):
    return dict(line.split("\t") for line in printed.splitlines())


def row_counts():
    return {model: model.objects.count() for model in [*apps.get_app_config("annotate").get_models(), Job]}


@pytest.fixture
def outputs(tmp_path):
    return samples.whole_outputs_file(tmp_path)


@pytest.fixture
def api(user, client):
    token = projects.make_token(user.memberships.get(), "test")

    def call(method, path, body=None, **headers):
        client.handler.enforce_csrf_checks = False
        headers["Authorization"] = f"Bearer {token}"
        return client.generic(method, f"/api{path}", json.dumps(body), "application/json", headers=headers)

    return call


def test_one_command_gives_links_that_work_and_a_repeat_adds_nothing(outputs, client):
    command = ("evaluate", outputs, "--design", "factual", "--raters", "Ann", "Ben")
    printed, said = run(*command)
    links = links_in(printed)
    assert list(links) == ["Ann", "Ben"] and "is open: 4 items, with 2 raters for each" in said
    assert "Start" in client.get(urlsplit(links["Ben"]).path).text
    stored = row_counts()
    again, said = run(*command)
    assert again == printed and "not made again" in said and row_counts() == stored

    run("study", "close", "Factual correctness")
    assert "is closed" in run(*command)[1] and Pool.objects.get().state == Pool.State.CLOSED


def test_invited_raters_get_even_shares(outputs):
    run("evaluate", outputs, "--design", "factual", "--raters", "4", "--raters-per-item", "2")
    invited = Enrolment.objects.order_by("pk")
    assert [rater.label for rater in invited] == [f"Rater {number}" for number in (1, 2, 3, 4)]
    assert [len(build.rate_all(rater)) for rater in invited] == [2, 2, 2, 2]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--design", "best"], "neither a file nor a preset"),
        (["--design", "control"], "needs a controlled system"),
        (["--systems", "ours", "yours"], "no system named “yours”"),
        (["--raters-per-item", "0"], "must be from 1 to 50"),
        (["--name", " "], "A name needs"),
        (["--raters", "Ben\tCy"], "on one line"),
    ],
)
def test_a_refusal_at_any_step_leaves_nothing_behind(outputs, options, said):
    before = row_counts()
    with pytest.raises(CommandError, match=said):
        run("evaluate", outputs, "--design", "quality", "--raters", "Ann", "--project", "New", *options)
    assert row_counts() == before


def test_other_choices_or_outputs_are_never_taken_for_a_repeat(outputs, tmp_path):
    command = ("evaluate", outputs, "--design", "factual", "--raters", "Ann")
    run(*command)
    before = row_counts()
    with pytest.raises(CommandError, match="already has a study named"):
        run(*command, "--seed", "1")
    samples.whole_outputs_file(tmp_path, 5)
    with pytest.raises(CommandError, match="already has a study named"):
        run(*command)
    assert row_counts() == before


def test_a_study_takes_only_its_own_files_systems_and_articles(outputs, tmp_path):
    run("evaluate", outputs, "--design", "factual", "--raters", "Ann")
    rows = [["article", "system", "summary"]]
    rows += [[each["text"], "ours", each["summary"]] for each in samples.ARTICLES[10:12]]
    more = samples.write_csv(tmp_path / "more.csv", rows)
    run("evaluate", more, "--corpus", "results", "--design", "quality", "--raters", "Ann")
    study = Study.objects.latest("pk")
    assert study.systems == ["ours"]
    assert {item.article.text for item in study.items.all()} == {row[0] for row in rows[1:]}


def test_a_design_file_is_exported_and_run_on_other_systems(outputs, tmp_path):
    run("evaluate", outputs, "--design", "ranking", "--raters", "Ann", "--items", "3", "--draft")
    first, design = Study.objects.get(), tmp_path / "design.toml"
    with pytest.raises(CommandError, match="never been opened"):
        run("study", "close", first.pk)
    run("study", "design", first.pk, "--out", design)
    run("ingest", samples.articles_file(tmp_path), "--corpus", "news")
    run("import-outputs", samples.outputs_file(tmp_path, ["a", "b"]), "--corpus", "news")
    with pytest.raises(CommandError, match=r"design\.toml: This corpus has no system named “ours”"):
        run("study", "create", "--corpus", "news", "--design", design)
    run("study", "create", "--corpus", "news", "--design", design, "--systems", "a", "b")
    second = Study.objects.latest("pk")
    assert (second.design, second.systems, second.items.count()) == (first.design, ["a", "b"], 3)

    with pytest.raises(CommandError, match="more than one study"):
        run("study", "open", "Ranking")
    run("study", "open", "Ranking", "--corpus", "news")
    assert [line.split("\t")[3] for line in run("study", "list")[0].splitlines()] == ["draft", "open"]
    links = links_in(run("study", "invite", second.pk, "Ann", "Ben")[0])
    raters.set_revoked(second.pool.enrolments.get(label="Ann"), None, True)
    (listed,) = json.loads(run("study", "links", second.pk, "--json")[0])["personal"]
    assert (listed["name"], listed["url"]) == ("Ben", links["Ben"])


def test_the_api_creates_opens_invites_and_closes_a_study(outputs, api, client):
    run("import-outputs", outputs, "--corpus", "mine")
    address = f"/corpora/{Corpus.objects.get().pk}/studies"
    assert api("POST", address, {"preset": "quality", "raters_per_itme": 2}).status_code == 422
    assert "either a preset or a design" in api("POST", address, {}).json()["detail"]
    wanted = {"preset": "factual", "raters": ["Ann"], "items": 9}
    made = api("POST", address, wanted, **{"Idempotency-Key": "once"}).json()
    assert api("POST", address, wanted, **{"Idempotency-Key": "once"}).json() == made
    assert (made["state"], made["wanted"], Study.objects.count()) == ("draft", 4, 1)
    assert "Only 4 items" in made["cautions"][0]

    study = f"/studies/{made['id']}"
    assert api("POST", f"{study}/open").json()["state"] == "open"
    assert Event.objects.last().user.username == "lead"
    invited = api("POST", f"{study}/raters", {"names": ["Ann", "Ben"]}).json()
    assert invited["personal"][0] == made["personal"][0] and invited == api("GET", f"{study}/links").json()
    assert "Start" in client.get(invited["personal"][0]["url"]).text
    assert api("POST", f"{study}/close").json()["state"] == api("GET", study).json()["state"] == "closed"

    copy = api("POST", address, {"design": api("GET", f"{study}/design").text, "name": "Copy"}).json()
    assert Study.objects.get(pk=copy["id"]).design == Study.objects.get(pk=made["id"]).design


@pytest.fixture
def news(tmp_path):
    """A corpus with the topic pairs of three imported articles."""
    run("ingest", samples.write_csv(tmp_path / "newts.csv", samples.newts_rows()), "--corpus", "news")
    build.run_jobs("seed_topics")
    return Corpus.objects.get()


def test_a_campaign_is_created_opened_written_for_and_copied_by_command(news, tmp_path, client):
    command = ("campaign", "create", "--corpus", "news", "--articles", "2", "--writers", "Ann")
    links = links_in(run(*command)[0])
    with pytest.raises(CommandError, match="already has a campaign"):
        run(*command)
    first = Campaign.objects.get()
    assert list(links) == ["Anyone", "Ann"] and (first.pool.state, first.opens_when_ready) == ("draft", False)
    run("campaign", "open", "Campaign 1")
    assert 'name="summary1"' in client.get(urlsplit(links["Ann"]).path, follow=True).text
    assert links_in(run("campaign", "invite", first.pk, "Ann")[0]) == {"Ann": links["Ann"]}
    assert "is closed" in run("campaign", "close", first.pk)[0]

    run("campaign", "design", first.pk, "--out", design := tmp_path / "campaign.toml")
    run("campaign", "create", "--corpus", "news", "--design", design, "--name", "Again")
    tasks = [
        list(each.tasks.order_by("pk").values_list("article", "topics")) for each in Campaign.objects.all()
    ]
    assert len(tasks[0]) == 2 and tasks[0] == tasks[1]


def test_the_api_creates_opens_invites_and_closes_a_campaign(news, api, client):
    address = f"/corpora/{news.pk}/campaigns"
    assert "Choose from: " in api("POST", address, {"preset": "strict"}).json()["detail"]
    assert api("POST", address, {"preset": "paper", "writers": [" "]}).status_code == 400
    assert api("GET", address).json() == []
    made = api("POST", address, {"preset": "paper", "writers_per_article": 2}).json()
    assert (made["state"], made["wanted"], Campaign.objects.get().policy["name"]) == ("draft", 6, "paper")
    campaign = f"/campaigns/{made['id']}"
    assert api("POST", f"{campaign}/open").json()["state"] == "open"
    assert "Start" in client.get(made["shared"]).text
    assert (
        api("POST", f"{campaign}/writers", {"names": ["Ann"]}).json()
        == api("GET", f"{campaign}/links").json()
    )
    assert api("POST", f"{campaign}/close").json()["state"] == "closed"
    copy = api("POST", address, {"design": api("GET", f"{campaign}/design").text, "name": "Copy"}).json()
    assert copy["wanted"] == 6


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(["Sam", "Sam (2)", " Sam "]) | st.text(max_size=4), min_size=1, max_size=5))
def test_any_names_get_one_link_each_and_keep_it_or_are_all_refused(tmp_path, names):
    pool = (Study.objects.first() or build.study(tmp_path)).pool
    before = pool.enrolments.count()
    try:
        invited = launching.invite(pool, launching.Invitation(names))
    except Refused:
        assert pool.enrolments.count() == before
        return
    links = personal_links(pool, "", invited)
    assert len({link.url for link in links}) == len(names)
    assert all(len(f"{link.name}\t{link.url}".splitlines()) == 1 for link in links)
    assert launching.invite(pool, launching.Invitation(names)) == invited
