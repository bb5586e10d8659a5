"""A faster beam search in torch with the same result. All of a source's beams attend to one copy of it."""

from typing import Any


class SharedSource:
    """transformers keeps a source's keys and values once for each beam, and copies them all at every step.

    Attention to the source treats each query alone, so its beams can instead be the queries of one row.
    Set `beams` before each search.
    """

    def __init__(self, model: Any) -> None:
        self.beams = 1
        kind = model.config.model_type
        if kind in ("bart", "pegasus", "t5"):
            model._reorder_cache = _reorder_own_tokens
        # T5's attention has a bias for each query's position, so its beams keep their own rows.
        if kind in ("bart", "pegasus"):
            for layer in model.get_decoder().layers:
                layer.encoder_attn.register_forward_pre_hook(self._as_one_row, with_kwargs=True)
                layer.encoder_attn.register_forward_hook(self._as_beams)

    def _as_one_row(
        self, attention: Any, args: tuple, options: dict[str, Any]
    ) -> tuple[tuple, dict[str, Any]]:
        queries = args[0] if args else options.pop("hidden_states")
        options["key_value_states"] = options["key_value_states"][:: self.beams]
        if options.get("attention_mask") is not None:
            options["attention_mask"] = options["attention_mask"][:: self.beams, :, :1]
        return (queries.reshape(len(queries) // self.beams, -1, queries.shape[-1]),), options

    def _as_beams(self, attention: Any, args: tuple, output: tuple) -> tuple:
        states, *rest = output
        return states.reshape(len(states) * self.beams, -1, states.shape[-1]), *rest


def _reorder_own_tokens(cache: Any, beams: Any) -> Any:
    cache.self_attention_cache.reorder_cache(beams)
    return cache
