import time

import jwt
import pytest
import yaml

import api.access.issuer
import api.access.rates
from api.app import create_app
from schemas.errors import UsageError
from tests.api.issuer import Issuer, running_issuer
from tests.api.licensed import RESTRICTED
from tests.api.serving import Clock, bearer, home_of, key_entry, wait_until


def status(client, credential):
    return client.get("/v1/version", headers=bearer(credential)).status_code


def test_a_new_key_works_with_the_settings_printed_beside_it(med, serve):
    made = med("keys", "new", "analyst", "--scope", "retrieve:read", "--days", "30")
    key, settings = made.out.strip(), yaml.safe_load(made.err[made.err.index("service:") :])
    assert key not in made.err
    client = serve(med, **settings)
    assert (status(client, key), status(client, key[:-1])) == (200, 401)
    assert client.get("/v1/version", headers={"X-API-Key": key}).status_code == 200
    assert client.get("/v1/version", params={"api_key": key}).status_code == 401
    assert client.get("/metrics", headers=bearer(key)).status_code == 403
    assert med("keys", "new", "analyst", "--tier", "gold").code == 2


def test_tokens_that_hold(guarded, issuer):
    for token in (
        issuer.token("rsa"),
        issuer.token(aud=["other", "medkg"]),
        issuer.token(scope=None, scp=["retrieve:read"]),
        issuer.token(sub=None, client_id="nightly"),
    ):
        assert status(guarded, token) == 200


def test_tokens_that_do_not(guarded, issuer):
    for token in (
        issuer.token(iss="https://other.example.org"),
        issuer.token(aud=None),
        issuer.token(exp=None),
        issuer.token(sub=None),
        issuer.token(nbf=time.time() + 600),
        Issuer().token(),  # another's key under the same id
        jwt.encode(issuer.claims(), None, "none", {"kid": "first"}),
        jwt.encode(issuer.claims(), "a shared secret of thirty-two bytes", "HS256", {"kid": "rsa"}),
        jwt.encode(issuer.claims(), issuer.keys["rsa"][1], "RS512", {"kid": "rsa"}),
        jwt.encode(issuer.claims(), issuer.keys["rsa"][1], "RS256", {"kid": "first"}),
        "a.b.c",
        "e30.e30.",
    ):
        assert status(guarded, token) == 401


def test_the_tier_comes_from_the_credential_alone(guarded, issuer):
    def reads_all(headers):
        document = guarded.get(f"/v1/documents/{RESTRICTED}", headers=headers).json()
        return document["readable_end"] == document["characters"]

    assert reads_all(bearer(issuer.token(licence_tier="full")))
    assert not reads_all(bearer(issuer.token()) | {"X-License-Tier": "full", "X-API-Key": "medkg_full"})
    assert [status(guarded, issuer.token(licence_tier=tier)) for tier in ("owner", ["full"])] == [403, 403]


def test_the_issuers_keys_rotate_and_outlast_an_outage(med, serve, monkeypatch):
    clock = Clock(monkeypatch, api.access.issuer)
    with running_issuer() as issuer:
        client, old = serve(med, service={"oauth": issuer.settings}), issuer.token()
        assert status(client, old) == 200
        issuer.add_key("second")
        new = issuer.token("second")
        assert ([status(client, new) for _ in range(3)], issuer.fetches) == ([401] * 3, 1)
        clock.now += api.access.issuer.RETRY_SECONDS + 1
        assert (status(client, new), status(client, old), issuer.fetches) == (200, 200, 2)

        del issuer.keys["first"]
        clock.now += api.access.issuer.FRESH_SECONDS + 1
        wait_until(lambda: status(client, old) == 401)

        issuer.is_down = True
        clock.now += api.access.issuer.STALE_SECONDS - 1
        assert ([status(client, new) for _ in range(3)], issuer.fetches) == ([200] * 3, 4)
        clock.now += 2
        assert status(client, new) == 503
        issuer.is_down = False
        clock.now += api.access.issuer.RETRY_SECONDS
        assert status(client, new) == 200


def test_each_caller_has_a_rate_of_its_own_and_is_told_when_to_return(med, serve, monkeypatch):
    clock = Clock(monkeypatch, api.access.rates)
    keys = {name: key_entry(name) for name in ("one", "two")}
    client = serve(med, service={"keys": keys, "tiers": {"public": {"requests_per_minute": 3}}})
    replies = [client.get("/v1/version", headers=bearer("one")) for _ in range(4)]
    assert [(reply.status_code, reply.headers["x-ratelimit-remaining"]) for reply in replies] == [
        (200, "2"),
        (200, "1"),
        (200, "0"),
        (429, "0"),
    ]
    assert (replies[-1].headers["retry-after"], status(client, "two")) == ("20", 200)
    clock.now += 19
    assert status(client, "one") == 429
    clock.now += 1
    assert [status(client, "one"), status(client, "one")] == [200, 429]
    clock.now += 600
    assert [status(client, "one") for _ in range(4)] == [200, 200, 200, 429]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": "http://localhost:3000"}, 200),
        ({"Host": "rebound.example.org"}, 403),
        ({"Host": "127.0.0.1.example.org"}, 403),
        ({"Host": "localhost.example.org:8000"}, 403),
        ({"Origin": "https://site.example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
    ],
)
def test_without_authentication_only_this_machine_is_served(client, headers, expected):
    assert {client.get(path, headers=headers).status_code for path in ("/v1/documents", "/metrics", "/docs")} == {
        expected
    }


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1"])
def test_without_authentication_it_refuses_to_start_on_another_host(med, host):
    refused = med("serve", "--host", host, "--port", "0")
    assert (refused.code, "med keys new" in refused.err) == (2, True)


def test_a_listed_site_may_call_from_a_browser(med, serve):
    client, origin = serve(med, service={"cors_origins": ["https://app.example.org"]}), "https://app.example.org"
    reply = client.get("/v1/version", headers={"Origin": origin})
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, origin)
    asked = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert "authorization" in client.options("/v1/link", headers=asked).headers["access-control-allow-headers"].lower()
    assert client.options("/v1/link", headers=asked | {"Origin": "https://other.example.org"}).status_code == 400


@pytest.mark.parametrize(
    ("service", "said"),
    [
        ({"tiers": {"gold": {"vocabularies": ["snomed"]}}}, "licences.held"),
        ({"keys": {"one": key_entry("k", "gold")}}, "service.tiers"),
        ({"keys": {"one": key_entry("k"), "two": key_entry("k")}}, "one key"),
    ],
)
def test_settings_that_disagree_stop_the_start(med, service, said):
    with pytest.raises(UsageError, match=said):
        create_app(home_of(med, service=service))


@pytest.mark.parametrize(
    "service",
    [
        "oauth: {issuer: i, jwks_url: 'https://id.example.org/keys'}",
        "oauth: {issuer: i, audience: a, jwks_url: 'http://id.example.org/keys'}",
        "oauth: {issuer: i, audience: a, jwks_url: 'https://id.example.org/keys', algorithms: [HS256]}",
        "keys: {one: {sha256: medkg_the_key_itself, scopes: []}}",
    ],
)
def test_unsafe_settings_are_refused(med, service):
    refused = med("--config", med.write("medkg.yaml", f"service: {{{service}}}"), "keys", "new", "two")
    assert (refused.code, "$.service" in refused.err, "the_key_itself" in refused.err) == (2, True, False)
