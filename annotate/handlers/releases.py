"""The job that writes a release's files."""

from dataclasses import replace
from functools import partial

from annotate.actions.inputs import fix_release
from annotate.actions.releases import attach_files
from annotate.formats.huggingface import About, write_folder
from annotate.models import Release
from annotate.models.inputs import ReleaseInputs
from annotate.queries import datasets
from annotate.queries.inputs import recorded
from modelsvc import artifacts
from modelsvc.runner import JobError, Run


def write_release(run: Run, release_id: int) -> None:
    """Write what was recorded when the release was asked for, less whatever has been erased since."""
    release = Release.objects.get(pk=release_id)
    inputs = recorded(release, ReleaseInputs)
    if inputs is None:  # Release 0.1 queued it.
        with run.step():
            inputs = fix_release(release)
    while not _write(run, release, inputs):
        run.log("A participant was erased while the files were written, so they are written again.")


def _write(run: Run, release: Release, inputs: ReleaseInputs) -> bool:
    """False, with nothing kept, if the files may hold something that was erased meanwhile."""
    left = datasets.not_erased(release.corpus, inputs)
    if not left.summaries and not left.ratings:
        raise JobError("All that this release was to hold has been erased since it was asked for.")
    erased = {
        "erased_summaries": len(inputs.summaries) - len(left.summaries),
        "erased_ratings": len(inputs.ratings) - len(left.ratings),
    }
    about = replace(About(**inputs.about), **erased)  # type: ignore[arg-type]
    source = partial(datasets.as_recorded, release, left)
    artifact = artifacts.write(
        "release",
        lambda folder: write_folder(folder, source, about),
        corpus=about.name,
        version=release.version,
        as_of=about.as_of,
        **erased,
    )
    kept = False
    try:
        with run.step():
            if datasets.not_erased(release.corpus, inputs) != left:
                return False
            attach_files(release, artifact)
            run.end()
        kept = True
    finally:
        if not kept:
            artifacts.delete(artifact)
    return True
