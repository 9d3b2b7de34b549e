"""An OAuth2 issuer on this machine: it publishes its keys and signs tokens."""

import json
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import jwt
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from jwt.algorithms import get_default_algorithms

from schemas.service import SCOPES

ISSUER = "https://id.example.org"


class Issuer:
    def __init__(self):
        self.keys = {"rsa": ("RS256", rsa.generate_private_key(65537, 2048))}
        self.add_key("first")
        self.fetches, self.is_down, self.url = 0, False, None

    @property
    def settings(self):
        return {"issuer": ISSUER, "audience": "medkg", "jwks_url": self.url}

    def add_key(self, key_id):
        self.keys[key_id] = ("ES256", ec.generate_private_key(ec.SECP256R1()))

    def claims(self, **changed):
        usual = {"iss": ISSUER, "aud": "medkg", "sub": "analyst", "exp": time.time() + 600, "scope": " ".join(SCOPES)}
        return {name: value for name, value in (usual | changed).items() if value is not None}

    def token(self, key_id="first", **changed):
        algorithm, key = self.keys[key_id]
        return jwt.encode(self.claims(**changed), key, algorithm, {"kid": key_id})

    def published(self):
        return [
            get_default_algorithms()[algorithm].to_jwk(key.public_key(), as_dict=True) | {"kid": key_id}
            for key_id, (algorithm, key) in self.keys.items()
        ]


def self_signed(folder):
    """The files of a TLS certificate for 127.0.0.1 and of its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
    (folder / "tls.crt").write_bytes(draft.sign(key, SHA256()).public_bytes(Encoding.PEM))
    (folder / "tls.key").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return folder / "tls.crt", folder / "tls.key"


@contextmanager
def answering(respond):
    """A server on loopback. `respond(body)` gives each request's status and body."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            status, body = respond(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def running_issuer():
    issuer = Issuer()

    def respond(_body):
        issuer.fetches += 1
        return (502, b"down") if issuer.is_down else (200, json.dumps({"keys": issuer.published()}).encode())

    with answering(respond) as issuer.url:
        yield issuer
