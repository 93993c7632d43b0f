import pytest

from newsloom.errors import SettingsError
from newsloom.settings import load_settings


def load(path, text):
    path.write_bytes(text.encode())
    return load_settings(config=path, environment={}).input


def test_a_file_saved_on_windows_is_read(tmp_path):
    settings = load(tmp_path / "a.toml", '\ufefflanguages = "en, es"\r\n[fields]\r\ntext = "blocks[]"\r\n')
    assert (settings.languages, settings.fields.text) == (("en", "es"), ("blocks[]",))


@pytest.mark.parametrize("text", ["language = “es”", 'language\u00a0= "es"'])
def test_what_a_web_page_does_to_toml_is_named(text, tmp_path):
    with pytest.raises(SettingsError, match=r"line 1.*no-break spaces or curly quotes"):
        load(tmp_path / "a.toml", text)
