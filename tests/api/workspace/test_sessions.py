import time

import pytest

from api.access.sessions import COOKIE, SESSION_SECONDS
from api.workspace.addresses import quote_address
from tests.api.licensed import PUBLIC, RESTRICTED
from tests.api.serving import bearer, key_entry
from tests.api.workspace.collection import read, words

ORIGIN = "http://medkg.example.org"


def sign_in(client, credential, origin=ORIGIN, wanted="/"):
    form = {"credential": credential, "wanted": wanted}
    reply = client.post("/sign-in", data=form, headers={"Origin": origin} if origin else {}, follow_redirects=False)
    client.cookies.clear()  # the client is shared
    return reply


def session(reply):
    return {"Cookie": reply.headers["set-cookie"].partition(";")[0]}


def test_a_session_has_its_keys_tier_and_opens_only_pages(guarded):
    full, public = (session(sign_in(guarded, key)) for key in (" medkg_full\n", "medkg_public"))
    assert "zebrafinch" in words(read(guarded, f"/documents/{RESTRICTED}", headers=full))
    withheld = words(read(guarded, f"/documents/{RESTRICTED}", headers=public))
    assert "zebrafinch" not in withheld and "your licence tier does not cover" in withheld
    assert guarded.get("/", headers=full).headers["cache-control"] == "no-store"
    assert {
        guarded.get(path, headers=full).status_code for path in ("/v1/documents", "/fhir/Evidence", "/metrics")
    } == {401}
    assert "zebrafinch" not in guarded.get(f"/documents/{RESTRICTED}", headers=full | PUBLIC).text


def test_a_quote_in_withheld_text_is_refused(guarded):
    end = guarded.get(f"/v1/documents/{RESTRICTED}", headers=PUBLIC).json()["readable_end"]
    assert "licence tier" in words(read(guarded, quote_address(RESTRICTED, end - 5, end + 5), 403, headers=PUBLIC))


def test_the_cookie_is_out_of_reach_and_does_not_give_the_key_away(guarded):
    plain, secure = (
        sign_in(guarded, "medkg_full", origin).headers["set-cookie"] for origin in (ORIGIN, "https://medkg.example.org")
    )
    assert "HttpOnly" in plain and "SameSite=lax" in plain and "Secure" not in plain and "Secure" in secure
    value = plain.partition(";")[0].removeprefix(f"{COOKIE}=")
    assert "medkg_full" not in value
    assert guarded.get("/v1/documents", headers=bearer(value)).status_code == 401
    for forged in ("medkg_full", key_entry("medkg_full")["sha256"], value[:-8], "é.é"):
        assert guarded.get("/", headers={"Cookie": f"{COOKIE}={forged}".encode()}).status_code == 401


def test_a_session_holds_on_another_replica_and_ends_with_its_key_or_its_time(guarded, licensed, serve, monkeypatch):
    kept, withdrawn = (session(sign_in(guarded, key)) for key in ("medkg_public", "medkg_full"))
    replica = serve(licensed, service={"keys": {"public": key_entry("medkg_public")}})
    assert [replica.get("/", headers=each).status_code for each in (kept, withdrawn)] == [200, 401]
    later = time.time() + SESSION_SECONDS + 5
    monkeypatch.setattr(time, "time", lambda: later)
    assert replica.get("/", headers=kept).status_code == 401


def test_a_token_signs_in_with_its_scopes(guarded, issuer):
    reader = session(sign_in(guarded, issuer.token(scope="retrieve:read")))
    assert read(guarded, "/search?q=empagliflozin", headers=reader).xpath("//a[starts-with(@href, '/concepts')]") == []
    assert "catalog:read" in words(read(guarded, "/concepts?q=aspirin", 403, headers=reader))
    only_concepts = read(guarded, "/concepts/UNII:HDC1R2M35U", headers=bearer(issuer.token(scope="catalog:read")))
    assert "Jardiance".lower() in words(only_concepts).lower() and "NCT" not in words(only_concepts)
    expired = {"Cookie": f"{COOKIE}={issuer.token(exp=time.time() - 60)}"}
    assert "expired" in words(read(guarded, "/", 401, headers=expired))
    assert sign_in(guarded, issuer.token(groups="g" * 4000)).status_code == 400


@pytest.mark.parametrize(
    ("credential", "origin", "status"),
    [
        ("medkg_unknown", ORIGIN, 401),
        ("medkg_lapsed", ORIGIN, 401),
        ("", ORIGIN, 401),
        ("medkg_full", "http://other.example.org", 403),
        ("medkg_full", "null", 403),
        ("medkg_full", None, 403),
    ],
)
def test_signing_in_is_refused(guarded, credential, origin, status):
    reply = sign_in(guarded, credential, origin)
    assert (reply.status_code, "set-cookie" in reply.headers, "medkg_" in reply.text) == (status, False, False)


def test_signing_in_leads_only_to_the_services_own_pages(guarded):
    assert sign_in(guarded, "medkg_full", wanted="/search?q=a%20b").headers["location"] == "/search?q=a%20b"
    for wanted in ("//example.org", "/\\example.org", "/\t/example.org", "https://example.org", "/a\r\nX: y"):
        assert sign_in(guarded, "medkg_full", wanted=wanted).headers["location"] == "/"
