"""Real architectures with random weights, small enough to train in seconds."""

from tests.samples import ARTICLES


def bart(folder):
    from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration

    texts = [article["text"] + article["reference"] for article in ARTICLES]
    tokenizer = AutoTokenizer.from_pretrained("facebook/bart-base").train_new_from_iterator(texts, 1000)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    BartForConditionalGeneration(BartConfig(vocab_size=len(tokenizer), d_model=32, **sizes)).save_pretrained(
        folder
    )
    tokenizer.save_pretrained(folder)
    return str(folder)


def bert(folder):
    from transformers import AutoTokenizer, BertConfig, BertModel

    tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def settings(folder, steps=16):
    """Changes to the quick preset that train these."""
    models = [f"backbone={bart(folder / 'bart')}", f"tagger={bert(folder / 'bert')}"]
    sizes = [f"steps={steps}", "epochs=1000", "tagger_steps=4", "batch=4", "tagger_window=64"]
    return [*models, *sizes, "rate=0.01", "train_embeddings=true", "layer_dropout=true"]
