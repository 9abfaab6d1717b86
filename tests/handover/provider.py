"""A mock OpenID Connect provider on loopback. Whoever is chosen on its page is signed in."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

from joserfc import jwt
from joserfc.jwk import RSAKey

USERS = ("Ana", "Ben")
CLIENT = "islib"


class _Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        url, issuer = urlsplit(self.path), self.server.issuer
        if url.path == "/authorize":
            return self._reply(self._links(dict(parse_qsl(url.query))), "text/html")
        metadata = {
            "issuer": issuer,
            "authorization_endpoint": f"{issuer}/authorize",
            "token_endpoint": f"{issuer}/token",
            "jwks_uri": f"{issuer}/keys",
            "id_token_signing_alg_values_supported": ["RS256"],
        }
        keys = {"keys": [self.server.key.as_dict(private=False)]}
        return self._reply(json.dumps(keys if url.path == "/keys" else metadata))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        user, nonce = self.server.codes.pop(form["code"])
        now = int(time.time())
        claims = {"iss": self.server.issuer, "aud": CLIENT, "iat": now, "exp": now + 600}
        # One address for all, so that only the subject tells users apart.
        claims |= {"sub": user, "name": user, "email": "shift@plant.example", "nonce": nonce}
        token = jwt.encode({"alg": "RS256", "kid": "key"}, claims, self.server.key)
        self._reply(json.dumps({"access_token": "a", "token_type": "Bearer", "id_token": token}))

    def log_message(self, *_):
        """Keep the tests' output free of requests."""

    def _links(self, request):
        links = []
        for user in USERS:
            code = uuid4().hex
            self.server.codes[code] = (user, request["nonce"])
            query = urlencode({"code": code, "state": request["state"]})
            links.append(f'<a href="{request["redirect_uri"]}?{query}">{user}</a>')
        return " ".join(links)

    def _reply(self, text, kind="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())


@contextmanager
def providing():
    """Yield the address of the provider's metadata."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Provider) as server:
        server.issuer = f"http://127.0.0.1:{server.server_port}"
        server.key, server.codes = RSAKey.generate_key(2048, {"kid": "key"}), {}
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{server.issuer}/.well-known/openid-configuration"
        finally:
            server.shutdown()
