import re

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotate.actions import inputs
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Corpus, Release
from annotate.queries import installation
from annotate.queries.datasets import has_data, last_credit, last_licence, why_empty
from modelsvc import artifacts, jobs
from modelsvc.models import Artifact


@transaction.atomic
def start_release(
    corpus: Corpus,
    licence: str | None = None,
    with_text: bool = True,
    user: User | None = None,
    creator: str | None = None,
    url: str | None = None,
) -> Release:
    """Record the data as it stands now, and start the job that writes it as the next release.

    A licence, creator or address that is None is taken from the previous release.
    """
    installation.require(installation.RELEASES)
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    if not has_data(corpus):
        raise Refused(why_empty(corpus))
    version = corpus.releases.aggregate(last=Max("version", default=0))["last"] + 1
    if licence is None:
        licence = last_licence(corpus)
    credit = last_credit(corpus)
    credit |= {name: value for name, value in (("creator", creator), ("url", url)) if value is not None}
    if credit["url"] and not re.fullmatch(r"https?://[^\s/]\S{0,280}", credit["url"]):
        raise Refused("The dataset's address must start with https://, and have no spaces.")
    if len(credit["creator"]) > 300 or not credit["creator"].isprintable():
        raise Refused("The creators' names must fit on one line of 300 characters.")
    release = corpus.releases.create(version=version, licence=licence, with_text=with_text, **credit)
    inputs.fix_release(release)
    title = f"Write release {version}"
    release.job = jobs.enqueue("release", title=title, scope=corpus.scope, release_id=release.pk)
    release.save(update_fields=["job"])
    log(corpus.project_id, user, "made a release", f"{corpus.name} version {version}")
    return release


@transaction.atomic
def withdraw(release: Release, user: User) -> None:
    """Delete a release's files, for example after an erasure. Its version number is never reused."""
    if artifact := release.artifact:
        Release.objects.filter(pk=release.pk).update(artifact=None)
        artifacts.delete(artifact)
        log(
            release.corpus.project_id,
            user,
            "withdrew a release",
            f"{release.corpus.name} version {release.version}",
        )


def attach_files(release: Release, artifact: Artifact) -> None:
    artifact.save()
    Release.objects.filter(pk=release.pk).update(artifact=artifact)
