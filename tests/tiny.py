"""Real architectures with seeded random weights, small enough to train in seconds."""

from tests.samples import ARTICLES


def _save(kind, config, tokenizer, folder):
    import torch

    with torch.random.fork_rng():
        torch.manual_seed(0)
        kind(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def bart(folder):
    from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration

    texts = [article["text"] + article["reference"] for article in ARTICLES]
    tokenizer = AutoTokenizer.from_pretrained("facebook/bart-base").train_new_from_iterator(texts, 1000)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    config = BartConfig(vocab_size=len(tokenizer), d_model=32, **sizes)
    return _save(BartForConditionalGeneration, config, tokenizer, folder)


def bert(folder):
    from transformers import AutoTokenizer, BertConfig, BertModel

    tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    return _save(BertModel, BertConfig(vocab_size=len(tokenizer), **sizes), tokenizer, folder)


def gpt2(folder):
    from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

    texts = [article["text"] for article in ARTICLES]
    tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2").train_new_from_iterator(texts, 600)
    ends = {"bos_token_id": tokenizer.eos_token_id, "eos_token_id": tokenizer.eos_token_id}
    config = GPT2Config(vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2, **ends)
    return _save(GPT2LMHeadModel, config, tokenizer, folder)


def prophetnet(folder):
    from transformers import AutoTokenizer, ProphetNetConfig, ProphetNetForConditionalGeneration

    texts = [article["text"] for article in ARTICLES]
    tokenizer = AutoTokenizer.from_pretrained(
        "sentence-transformers/all-MiniLM-L6-v2"
    ).train_new_from_iterator(texts, 800)
    sizes = {"num_{}_layers": 1, "num_{}_attention_heads": 2, "{}_ffn_dim": 32}
    sizes = {name.format(side): size for side in ("encoder", "decoder") for name, size in sizes.items()}
    ends = dict.fromkeys(("bos_token_id", "eos_token_id", "decoder_start_token_id"), tokenizer.sep_token_id)
    config = ProphetNetConfig(vocab_size=len(tokenizer), hidden_size=16, **sizes, **ends)
    return _save(ProphetNetForConditionalGeneration, config, tokenizer, folder)


def settings(folder, steps=16):
    """Changes to the quick preset that train these."""
    models = [f"backbone={bart(folder / 'bart')}", f"tagger={bert(folder / 'bert')}"]
    sizes = [f"steps={steps}", "epochs=1000", "tagger_steps=4", "batch=4", "tagger_window=64"]
    return [*models, *sizes, "rate=0.01", "train_embeddings=true", "layer_dropout=true"]
