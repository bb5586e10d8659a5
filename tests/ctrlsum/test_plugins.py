"""What other packages add is held to what it declares, and its faults are laid at its door."""

import pytest

from ctrlsum import PluginError
from ctrlsum.checks.policy import standard_policies
from ctrlsum.control import Request
from ctrlsum.metrics import ScoredOutput, Scorer
from ctrlsum.systems import load
from tests.ctrlsum.test_policy import findings_under
from tests.plugins import ECHO, plugin

REQUEST = Request("Ann came home.")


def test_a_model_may_have_a_colon_and_an_option_any_text(tmp_path):
    with plugin(tmp_path, "systems", ECHO):
        system = load("Echo:llama3:8b, prompt=Be brief, and kind.,endpoint=a/b?c=d")
        assert system.summarize([REQUEST])[0].text == "llama3:8b at a/b?c=d: Be brief, and kind."
        assert load("echo:small").summarize([REQUEST])[0].text == "small at home: "
        assert system.signature("none") == "echo|plugin:mine 2.0"
        with pytest.raises(ValueError, match="does not support the control 'length'"):
            system.summarize([Request("Ann came home.", "length", "2")])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("echo", "needs a model, as in echo:MODEL"),
        ("echo:small,beams=2", "does not use the option 'beams'. It takes: endpoint, prompt."),
        ("echo:small,colour=red", "There is no option 'colour'"),
        ("default,prompt=Be brief", "does not use the option 'prompt'"),
    ],
)
def test_a_name_is_held_to_its_own_kinds_declaration(tmp_path, name, message):
    with plugin(tmp_path, "systems", ECHO), pytest.raises(ValueError, match=message):
        load(name)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("", "has no attribute 'ENTRY'"),
        ("ENTRY = 3", "It must be a SystemKind, not 3"),
        ("ENTRY = SystemKind(name='lexrank', load=print)", "already a system named 'lexrank'"),
        ("ENTRY = SystemKind(name='a:b', load=print)", "lower-case letters"),
        ("ENTRY = SystemKind(name='a', load=print, controls=('tone',))", "Choose from: none, entity"),
    ],
)
def test_a_plugin_that_cannot_be_loaded_is_named(tmp_path, source, cause):
    with (
        plugin(tmp_path, "systems", source),
        pytest.raises(PluginError, match=f"mine 2.0 is broken.*{cause}"),
    ):
        load("lead-3")


@pytest.mark.parametrize("returned", ["[]", "['Plain text.']", "1 / 0"])
def test_a_system_that_does_not_answer_each_request_is_named(tmp_path, returned):
    source = ECHO.replace("[Output(self.text) for request in requests]", returned)
    with (
        plugin(tmp_path, "systems", source),
        pytest.raises(PluginError, match="'echo', from the plugin mine"),
    ):
        load("echo:small").summarize([REQUEST])


@pytest.mark.parametrize("score", ["float('nan')", "-1", "None", "1 / 0"])
def test_a_check_without_a_proper_score_never_passes(tmp_path, score):
    source = (
        "ENTRY = CheckKind(name='odd', about='', fine='', advice='', flag_at=1, "
        f"measure=lambda case: Concern({score}))"
    )
    with plugin(tmp_path, "checks", source), pytest.raises(PluginError, match="'odd', from the plugin mine"):
        findings_under(standard_policies()["default"])


@pytest.mark.parametrize("value", ["float('nan')", "'high'", "1 / 0", "(1, 2)"])
def test_a_metric_without_a_proper_value_gives_no_figure(tmp_path, value):
    source = f"ENTRY = MetricKind(name='odd', label='Odd', measure=lambda output, models: {value})"
    with plugin(tmp_path, "metrics", source), pytest.raises(PluginError, match="'odd', from the plugin mine"):
        Scorer()([ScoredOutput(REQUEST, "Ann came.")])
