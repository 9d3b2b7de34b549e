import pytest

from tests.browser import chromium, is_outside, serious_faults, tab


def test_only_this_machine_is_inside():
    assert not any(map(is_outside, ["http://127.0.0.1:8000/a", "http://localhost/", "file:///a.html", "data:,"]))
    assert all(map(is_outside, ["https://example.org/a.css", "http://127.0.0.1.example.org/", "ws://example.org"]))


def test_a_broken_policy_fails_the_test_and_axe_finds_faults():
    with chromium() as browser, pytest.raises(AssertionError, match="Content Security Policy"), tab(browser) as page:
        page.set_content("""<meta http-equiv="Content-Security-Policy" content="img-src 'none'"><img src="data:,">""")
        if not any(fault.startswith("image-alt") for fault in serious_faults(page)):
            pytest.fail("axe missed an image without a text")
