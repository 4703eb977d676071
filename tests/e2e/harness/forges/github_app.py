"""The same GitHub, where Troupe is an App."""

import base64
import json
import secrets
import subprocess
import time

from harness.forges.github import GitHub
from harness.forges.github_calls import BAD_CREDENTIALS
from harness.forges.github_records import NOT_FOUND, error, invalid, stamp
from harness.forges.server import Response

APP_ID, INSTALLATION_ID = 4711, 815
READ_ONLY_ORDERS = [{"permissions": {name: "read"}} for name in ("metadata", "issues")]


def new_key():
    """In PKCS#1, as GitHub hands them out."""
    command = ["openssl", "genrsa", "-traditional", "2048"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def decoded(part):
    assert "=" not in part, "a JWT has no padding"
    return base64.urlsafe_b64decode(part + "==")


class GitHubApp(GitHub):
    bot = "troupe[bot]"
    troubles = GitHub.troubles | {"new token"}
    token_lag = (
        0  # For this many seconds the API does not know a new token, and git for twice that.
    )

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
        self._made_for = {}  # The ids of each token's repositories, or None for all.
        self._known_from = {}  # When the API and git learn of each token.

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
        if token not in self.tokens or time.time() < self._known_from[token][0]:
            return False
        assert time.time() < self.tokens[token], "the token has expired"
        return True

    def reaches(self, token, name):
        made_for = self._made_for[token]
        return name in self._installed_on() if made_for is None else self._id_of(name) in made_for

    def _id_of(self, name):
        return self.others[name].id if name in self.others else self._sibling(name).repository_id

    def _answer_git(self, request):
        pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        _, known_from = self._known_from.get(pair.decode().partition(":")[2], (0, 0))
        if time.time() < known_from:
            return Response(404, b"Repository not found.", {"Content-Type": "text/plain"})
        return super()._answer_git(request)

    def _installed_on(self):
        others = [name for name, other in self.others.items() if other.granted]
        return [*(it.repository for it in self.siblings), *others] if self.installed else []

    def answer_call(self, request, token, path):
        path, redirect = self._by_name(request, path)
        if redirect:
            return redirect
        if path == ["installation", "repositories"]:
            if not self.accepts(token):
                return BAD_CREDENTIALS
            assert self._made_for[token] is None, "it would list only some"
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
            case "GET", "app", "hook", "deliveries":
                code = self.last_hook_status
                last = {"status_code": code, "status": self._as_hook()["last_response"]["message"]}
                return Response(200, [last] if code else [])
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
        ids = {name.split("/")[1].lower(): self._id_of(name) for name in self._installed_on()}
        wanted = order.get("repository_ids") or [
            ids.get(it.lower()) for it in order.get("repositories", [])
        ]
        assert len(wanted) == 1 or order in READ_ONLY_ORDERS, "it asks for too much"
        if None in wanted:
            return invalid("There is at least one repository that does not exist")
        token = self.token = f"ghs_{secrets.token_hex(18)}"
        lag = 0.5 if self.strikes("new token") else self.token_lag
        self._known_from[token] = time.time() + lag, time.time() + 2 * lag
        self._made_for[token] = wanted or None
        self.tokens[token] = int(time.time()) + self.token_life
        return Response(201, {"token": token, "expires_at": stamp(self.tokens[token])})

    def _is_signed_by_the_app(self, web_token):
        text, _, signature = web_token.rpartition(".")
        header, claims = (json.loads(decoded(part)) for part in text.split("."))
        assert header["alg"] == "RS256", header
        assert claims["iat"] <= time.time() < claims["exp"] <= time.time() + 600, claims
        command = ["openssl", "dgst", "-sha256", "-sign", self.key]  # RS256 has no randomness.
        expected = subprocess.check_output(command, input=text.encode())
        return str(claims["iss"]) == str(APP_ID) and decoded(signature) == expected
