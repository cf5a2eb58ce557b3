"""A small OpenID Connect provider on loopback. It signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

CLIENT_ID, CLIENT_SECRET = "portal", "client-secret"


def new_key():
    return ECKey.generate_key("P-256", {"kid": "one"})


class Provider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = self.signing_key = new_key()
        self.claims, self.userinfo, self.codes = {}, {}, {}

    def authorize(self, url):
        """What the browser does at the provider. Returns where it is sent back to."""
        asked, code = dict(parse_qsl(urlsplit(url).query)), secrets.token_hex()
        self.codes[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def exchange(self, form, authorization):
        asked = self.codes.pop(form["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        basic = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if (asked.get("code_challenge"), authorization) != (proof[:-1].decode(), f"Basic {basic}"):
            return {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        claims |= {"nonce": asked["nonce"]} | self.claims
        token = jwt.encode({"alg": "ES256", "kid": "one"}, claims, self.signing_key)
        return {"access_token": "opaque", "token_type": "Bearer", "id_token": token}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        endpoints = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
        metadata = {name: f"{server.url}/{name}" for name in endpoints}
        metadata |= {"issuer": server.url, "id_token_signing_alg_values_supported": ["ES256"]}
        replies = {
            "/.well-known/openid-configuration": metadata,
            "/jwks_uri": KeySet([server.key]).as_dict(private=False),
            "/userinfo_endpoint": {"sub": server.claims.get("sub")} | server.userinfo,
        }
        self.reply(replies[self.path])

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.reply(self.server.exchange(form, self.headers["Authorization"]))

    def reply(self, document):
        self.send_response(400 if "error" in document else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        yield provider
        provider.shutdown()
