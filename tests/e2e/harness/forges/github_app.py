"""The same GitHub, where Troupe is an App."""

import base64
import json
import secrets
import subprocess
import time
from datetime import UTC, datetime

from harness.forges.github import GitHub
from harness.forges.github_records import NOT_FOUND, error
from harness.forges.server import Response

APP_ID, INSTALLATION_ID = 4711, 815


def new_key():
    """In PKCS#1, as GitHub hands them out."""
    command = ["openssl", "genrsa", "-traditional", "2048"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def decoded(part):
    assert "=" not in part, "a JWT has no padding"
    return base64.urlsafe_b64decode(part + "==")


class GitHubApp(GitHub):
    bot = "troupe[bot]"

    def __init__(self, folder):
        super().__init__(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.key = folder / "app.pem"
        self.key.write_text(new_key())
        self.scopes = None
        self.installed = True
        self.permissions["checks"] = "read"  # Only an App can have this one.
        self.token_life = 3600
        self.tokens = {}  # When each installation token expires.
        self._made_for = {}  # The repositories of each installation token.

    def settings(self):
        settings = super().settings()
        del settings["token"]
        return settings | {"app": {"id": APP_ID, "key": {"env": "APP_KEY"}}}

    def environment(self):
        return {"APP_KEY": self.key.read_text(), "HOOK_SECRET": self.secret}

    def rate_limit_response(self, seconds):
        """A secondary limit."""
        return error(403, "You have exceeded a secondary rate limit.", {"Retry-After": seconds})

    def accepts(self, token):
        if token not in self.tokens:
            return False
        assert time.time() < self.tokens[token], "the token has expired"
        return True

    def reaches(self, token, name):
        return name in self._made_for[token]

    def _installed_on(self):
        others = [name for name, other in self.others.items() if other.granted]
        return [*(it.repository for it in self.siblings), *others] if self.installed else []

    def answer_call(self, request, token, path):
        if path == ["installation", "repositories"]:
            assert self.accepts(token) and not self._made_for[token], "it would list only some"
            return self._paged(request, self._listed(self.owner), "repositories")
        if path[0] != "app" and path[-1] != "installation":
            assert path[0] != "user", "an installation is no user"
            return super().answer_call(request, token, path)
        if not self._is_signed_by_the_app(token):
            return error(401, "A JSON web token could not be decoded")
        installation = {"id": INSTALLATION_ID, "account": {"login": "acme"}, "suspended_at": None}
        installation["permissions"] = self.permissions | {"metadata": "read"}
        match request.method, *path:
            case "GET", "app":
                return Response(200, {"id": APP_ID, "slug": self.bot.removesuffix("[bot]")})
            case "GET", "app", "installations":
                return self._paged(request, [installation] if self.installed else [])
            case "GET", "repos", owner, name, "installation":
                known = f"{owner}/{name}".lower() in map(str.lower, self._installed_on())
                return Response(200, installation) if known else NOT_FOUND
            case "GET", "orgs" | "users", owner, "installation":
                known = self.installed and owner.lower() == self.owner.lower()
                return Response(200, installation) if known else NOT_FOUND
            case "POST", "app", "installations", number, "access_tokens":
                assert int(number) == INSTALLATION_ID
                return self._issue_token(request.json())
        raise AssertionError("no such call")

    def _issue_token(self, order):
        wanted = [name.lower() for name in order.get("repositories", [])]
        names = [it for it in self._installed_on() if wanted == [it.split("/")[1].lower()]]
        assert names or order == {"permissions": {"metadata": "read"}}, "it asks for too much"
        self.token = f"ghs_{secrets.token_hex(18)}"
        self._made_for[self.token] = names
        expiry = self.tokens[self.token] = int(time.time()) + self.token_life
        expires_at = f"{datetime.fromtimestamp(expiry, UTC):%FT%TZ}"
        return Response(201, {"token": self.token, "expires_at": expires_at})

    def _is_signed_by_the_app(self, web_token):
        text, _, signature = web_token.rpartition(".")
        header, claims = (json.loads(decoded(part)) for part in text.split("."))
        assert header["alg"] == "RS256", header
        assert claims["iat"] <= time.time() < claims["exp"] <= time.time() + 600, claims
        command = ["openssl", "dgst", "-sha256", "-sign", self.key]  # RS256 has no randomness.
        expected = subprocess.check_output(command, input=text.encode())
        return str(claims["iss"]) == str(APP_ID) and decoded(signature) == expected
