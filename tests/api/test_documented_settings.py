import re

import pytest

from api.app import create_app
from schemas.home import Home
from schemas.settings import Settings, load_settings
from tests.conftest import ROOT

*ACCESS, DEFAULTS = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "service.md").read_text(), re.DOTALL)


def test_the_documented_defaults_are_the_defaults(med):
    assert load_settings(med.write("medkg.yaml", DEFAULTS), {}) == Settings()


@pytest.mark.parametrize("example", ACCESS, ids=lambda example: example.split()[1])
def test_the_documented_access_settings_are_accepted(med, example):
    settings = load_settings(med.write("medkg.yaml", example), {})
    assert settings != Settings()
    create_app(Home(med.home, settings))
