from annotate.formats.huggingface import write_folder
from annotate.models import Release
from annotate.queries import datasets
from modelsvc import artifacts
from modelsvc.runner import Run


def write_release(run: Run, release_id: int) -> None:
    release = Release.objects.get(pk=release_id)
    corpus, with_text = release.corpus, release.with_text
    about = datasets.about(corpus, version=release.version, licence=release.licence, with_text=with_text)
    release.artifact = artifacts.write(
        "release",
        lambda folder: write_folder(folder, datasets.source_of(corpus, with_text=with_text), about),
        corpus=corpus.name,
        version=release.version,
    )
    with run.finish():
        release.artifact.save()
        release.save(update_fields=["artifact"])
