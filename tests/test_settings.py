import pytest

from newsloom import load_settings
from newsloom.errors import SettingsError


def test_flags_win_over_variables_which_win_over_the_file_and_the_profile(tmp_path):
    config = tmp_path / "newsloom.toml"
    config.write_text('profile = "paper"\nbroker = "file:1"\nmax_streams = 1\n[events]\nwindow_days = 8\n')
    variables = {
        "NEWSLOOM_BROKER": "variable:1",
        "NEWSLOOM_MAX_STREAMS": "2",
        "NEWSLOOM_TOPICS__THRESHOLDS": "0.3,0.2",
    }
    settings = load_settings({"broker": "flag:1"}, config, variables)
    assert (settings.service.broker, settings.retention.max_streams) == ("flag:1", 2)
    assert (settings.method.events.measure, settings.method.events.window_days) == ("window", 8)
    assert settings.method.topics.thresholds == (0.3, 0.2)


@pytest.mark.parametrize(
    ("overrides", "variables", "cause"),
    [
        ({"brokr": "x"}, {}, "unknown setting brokr; did you mean broker"),
        ({}, {"NEWSLOOM_EVENTS__HORIZON": "3"}, "did you mean events.horizon_days"),
        ({"events.thresholds": "1.5"}, {}, "events.thresholds"),
        ({"max_streams": "many"}, {}, "max_streams: Expected `int`"),
        ({"profile": "fast"}, {}, "news, paper"),
    ],
)
def test_a_wrong_setting_is_named(overrides, variables, cause):
    with pytest.raises(SettingsError, match=cause):
        load_settings(overrides, environment=variables)
