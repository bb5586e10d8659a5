"""An option that a system would not use is refused."""

import pytest

from ctrlsum.systems import load
from ctrlsum.systems.names import parse


@pytest.mark.parametrize(
    "name",
    ["lead-3,beams=8", "lexrank,backend=torch", "default,long=truncate", "pplm,steer=2", "prompt,guide=both"],
)
def test_an_option_that_a_kind_never_uses_is_refused_by_name_alone(name):
    with pytest.raises(ValueError, match="does not use the option"):
        parse(name)


def test_an_option_given_twice_is_refused():
    with pytest.raises(ValueError, match="given twice"):
        parse("runs/news,beams=2,beams=8")


@pytest.mark.parametrize("option", ["beams=8", "search=guided", "tagger=runs/news"])
def test_a_plain_model_refuses_the_options_of_ctrlsum_before_any_weights_load(tmp_path, option):
    (tmp_path / "config.json").write_text('{"model_type": "bart"}')
    with pytest.raises(ValueError, match=r"does not use the option .* It takes: backend, steer"):
        load(f"{tmp_path},{option}")
