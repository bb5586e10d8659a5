import random
from pathlib import PurePath

from annotate.actions.outputs import generated_system
from annotate.errors import Refused
from annotate.models import Article, Corpus
from ctrlsum.control import Request, choose_entities
from ctrlsum.neural.ner import Recognizer
from ctrlsum.neural.zero_shot import ZeroShot
from modelsvc.runner import JobError, Run


def generate(run: Run, corpus_id: int, model: str, articles: int, seed: int) -> None:
    """Outputs are stored one by one, so a second attempt does only what is left."""
    corpus = Corpus.objects.get(pk=corpus_id)
    ids = list(corpus.articles.order_by("pk").values_list("pk", flat=True))
    random.Random(seed).shuffle(ids)
    ids = ids[:articles]
    run.log(f"Loading {model}. The first run downloads it.")
    try:
        summarizer, recognizer = ZeroShot(model), Recognizer()
        signatures = {control: summarizer.signature(control) for control in ("entity", "none")}
        with run.step():
            systems = {
                control: generated_system(corpus, f"{PurePath(model).name} ({label})", signatures[control])
                for control, label in (("entity", "entity control"), ("none", "no control"))
            }
    except (OSError, ValueError, Refused) as error:
        raise JobError(f"Cannot use the model {model}: {str(error).splitlines()[0]}") from error
    for done, pk in enumerate(ids):
        run.progress(done, len(ids))
        text = Article.objects.get(pk=pk).text
        entities = choose_entities(
            text, [each.text for each in recognizer.entities(text) if each.kind != "MISC"], seed
        )
        for control, value, group in [
            ("none", "", ""),
            *(("entity", name, kind) for kind, name in entities.items()),
        ]:
            outputs = systems[control].outputs
            if not outputs.filter(article=pk, control=control, value=value).exists():
                (output,) = summarizer.summarize([Request(text, control, value)])
                with run.step():
                    outputs.get_or_create(
                        article_id=pk,
                        control=control,
                        value=value,
                        defaults={"group": group, "text": output.text},
                    )
        run.log(f"Article {done + 1}: {', '.join(entities.values()) or 'no entity found'}.")
