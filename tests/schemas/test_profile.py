import pytest

from schemas.errors import UsageError
from schemas.settings import load_settings


@pytest.fixture
def choices(tmp_path):
    def load(text="", **variables):
        (tmp_path / "medkg.yaml").write_text(text)
        found = load_settings(tmp_path / "medkg.yaml", variables)
        return found.require_gpu, found.snapshot.backend, found.snapshot.loader, found.graph.loader

    return load


def test_a_profile_sets_defaults(choices):
    assert choices() == choices("profile: local") == (False, "local", "direct", "direct")
    assert choices("profile: cluster") == choices(MEDKG__PROFILE="cluster") == (True, "opensearch", "spark", "spark")


def test_each_default_yields_to_a_setting(choices):
    text = "profile: cluster\nrequire_gpu: false\nsnapshot: {loader: direct}"
    assert choices(text, MEDKG__GRAPH__LOADER="direct") == (False, "opensearch", "direct", "direct")
    assert choices(text, REQUIRE_GPU="1")[0] is True
    assert choices("profile: cluster", REQUIRE_GPU="0")[0] is False
    assert choices("profile: cluster", REQUIRE_GPU="")[0] is True


@pytest.mark.parametrize(("name", "value"), [("MEDKG__PROFILE", "clustre"), ("REQUIRE_GPU", "maybe")])
def test_a_mistyped_choice_is_refused(choices, name, value):
    with pytest.raises(UsageError, match=name):
        choices(**{name: value})
