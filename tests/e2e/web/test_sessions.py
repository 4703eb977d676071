"""Tokens, sign-in links, sessions, and the guards against other sites."""

import base64
import hashlib
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode, urlsplit

from harness.cluster import ClusterTest
from harness.forges.base import OWNER
from harness.forges.case import Forges
from harness.forges.github import GitHub
from harness.forges.gitlab import GitLab
from harness.forges.server import Response
from harness.listener import LISTEN
from harness.model import ModelTest
from harness.waiting import until
from harness.web import URL, Visitor, create_token


def is_open(url):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


class Sessions(ModelTest):
    def test_nothing_is_served_without_web(self):
        self.troupe.start_node(listen=LISTEN)
        visitor = Visitor(create_token(self.troupe, "admin"))
        paths = ["/", "/v1/runs", "/v1/session", "/assets/app.js", "/auth/login"]
        self.assertEqual({visitor.fetch(path).status for path in paths}, {404})
        self.assertEqual(Visitor().fetch("/metrics").status, 200)

    def test_a_token_is_shown_once_and_opens_nothing_once_revoked_or_expired(self):
        self.troupe.start_node(web={"url": URL})
        made = self.troupe.call("token", "create", "ci", "--role", "viewer")
        self.assertRegex(made.stdout, r"\Atroupe_[0-9a-f]{64}\n\Z")
        token = made.stdout.strip()
        visitor, events = Visitor(token), Visitor(token).events()
        again = self.troupe.call("token", "create", "ci", "--role", "admin", status=2)
        self.assertIn("troupe token revoke ci", again.stderr)
        (listed,) = until(
            lambda: [it for it in self.troupe.json("token", "list") if it["lastUsedAt"]], "its use"
        )
        self.assert_has(listed, name="ci", role="viewer", token="<absent>")
        self.assert_in_no_file(token.removeprefix("troupe_"))
        as_cookie = {"Cookie": f"troupe-8740={token}"}
        self.assertEqual(Visitor().ask("GET", "/v1/runs", headers=as_cookie)[0], 401)
        self.assertEqual(Visitor().follow_link(f"#{token}")[0], 401)

        self.troupe.call("token", "revoke", "ci")
        self.assertEqual(visitor.ask("GET", "/v1/runs")[0], 401)
        run = self.troupe.submit(self.job("true"))
        self.assertIsNone(events.until(lambda event: run in event["runs"]))
        self.assertIn(
            "no token is named", self.troupe.call("token", "revoke", "ci", status=2).stderr
        )

        brief = Visitor(create_token(self.troupe, "admin", "brief", "--expires", "1s"))
        until(lambda: brief.ask("GET", "/v1/runs")[0] == 401, "the token to expire")
        self.assertIn("expired", self.troupe.call("token", "list").stdout)
        self.assertEqual(
            Visitor(create_token(self.troupe, "admin", "brief")).get("/v1/tokens")[0]["name"],
            "brief",
        )

    def test_a_link_works_once_and_its_session_only_from_the_page(self):
        self.troupe.start_node(web={"url": URL})
        link, visitor = self.troupe.call("web").stdout, Visitor()
        code = link.strip().partition("#")[2]
        self.assertEqual(Visitor(code).ask("GET", "/v1/runs")[0], 401)
        foreign = {"Origin": "http://127.0.0.1:1"}
        self.assertEqual(visitor.ask("POST", "/v1/session", {"code": code}, foreign)[0], 403)
        self.assertEqual(visitor.follow_link(link)[1]["user"]["role"], "admin")
        self.assertEqual(Visitor().follow_link(link)[0], 401)
        (cookie,) = visitor.cookies[LISTEN].values()
        self.assertEqual((cookie["httponly"], cookie["samesite"]), (True, "Strict"))
        self.assert_in_no_file(cookie.value)

        for origin in (None, "null", "http://127.0.0.1:1", f"{URL}.example.org"):
            for path in ("/v1/pause", "/v1/session/end"):
                self.assertEqual(visitor.ask("POST", path, headers={"Origin": origin})[0], 403)
        self.assertFalse(self.troupe.status()["paused"])
        for path in ("/", "/v1/runs"):
            self.assertEqual(visitor.fetch(path, headers={"Host": "example.org:8740"}).status, 421)
        page, script = visitor.fetch("/runs/abc"), visitor.fetch("/assets/app.js")
        self.assertRegex(
            page.headers["Content-Security-Policy"], "^default-src 'none'; script-src 'self';"
        )
        self.assertIn("sandbox", visitor.fetch("/v1/runs").headers["Content-Security-Policy"])
        known = {"If-None-Match": script.headers["ETag"]}
        self.assertEqual(visitor.fetch("/assets/app.js", headers=known).status, 304)

        self.troupe.kill_node()
        self.troupe.start_node()
        self.assertTrue(visitor.ask("POST", "/v1/pause")[1]["paused"])
        kept = {"Cookie": f"{cookie.key}={cookie.value}"}
        self.assertIsNone(visitor.ask("POST", "/v1/session/end")[1]["user"])
        self.assertEqual(Visitor().ask("GET", "/v1/runs", headers=kept)[0], 401)

    def test_behind_a_proxy_the_cookie_is_for_https_and_that_host_alone(self):
        self.troupe.start_node(web={"url": "https://Troupe.example.org:443/"})
        link = self.troupe.call("web").stdout
        self.assertRegex(link, r"^https://troupe\.example\.org/login#")
        headers = {"Host": "troupe.example.org", "Origin": "https://troupe.example.org"}
        body = f'{{"code": "{link.strip().partition("#")[2]}"}}'
        answer = Visitor().fetch("/v1/session", "POST", body, headers)
        self.assertRegex(answer.headers["Set-Cookie"], r"^__Host-troupe=\w+; Path=/;.*; Secure$")

    def test_troupe_web_serves_on_loopback_for_as_long_as_it_runs(self):
        def serve(*options):
            command = self.troupe.spawn("web", *options)
            self.addCleanup(command.communicate)
            self.addCleanup(command.kill)
            link = command.stdout.readline()
            return command, link, link.partition("/login")[0]

        self.troupe.start_node()
        command, link, url = serve()
        visitor = Visitor(url=url)
        self.assertEqual(visitor.ask("GET", "/v1/runs")[0], 401)
        self.assertEqual(visitor.follow_link(link)[0], 200)
        self.assertEqual([visitor.fetch(path).status for path in ("/", "/metrics")], [200, 404])
        self.troupe.kill_node()
        self.troupe.start_node()
        until(lambda: is_open(url), "the page to be served again")
        with ThreadPoolExecutor(64) as pool:
            streams = list(pool.map(lambda _: visitor.events(), range(64)))
        self.assertEqual(visitor.ask("GET", "/v1/events")[0], 503)
        command.kill()
        for events in streams:
            events.await_end()
        until(lambda: not is_open(url), "the port to close")
        command, link, other_url = serve()
        later = Visitor(url=other_url)
        later.follow_link(link)
        later.events()  # The streams of the first command no longer count.
        command.kill()

        # With no node it starts one, and the earlier session does not hold there.
        self.troupe.stop_node()
        _, link, _ = serve("--port", urlsplit(url).port)
        self.assertEqual(visitor.ask("GET", "/v1/runs")[0], 401)
        visitor.follow_link(link)
        self.assertTrue(visitor.get("/v1/node")["onDemand"])

    def test_a_config_that_would_expose_sessions_is_refused(self):
        forges = {name: {"token": {"env": "T"}} for name in ("github", "azure")}
        for web, words in [
            ({"url": "http://troupe.example.org"}, "must start with https://"),
            ({"url": "https://example.org/troupe"}, "no path"),
            ({"url": URL, "admins": ["me"]}, "needs `login`"),
            ({"url": URL, "login": "github"}, f"redirect URI is {URL}/auth/callback"),
            ({"url": URL, "login": "azure"}, "cannot sign people in"),
            ({"url": URL, "login": "githb"}, "github"),
        ]:
            self.troupe.configure(web=web, forges=forges)
            said = self.troupe.call("validate", status=2)
            self.assertIn(words, said.stdout + said.stderr)


class InACluster(ClusterTest):
    def test_a_role_holds_on_the_node_that_a_request_is_passed_to(self):
        self.start(web={"url": URL}, listen=f"0.0.0.0:{urlsplit(URL).port}")
        run = self.b.await_end(self.b.submit(self.job("report Far.", node=self.b.name)))["id"]
        operator = Visitor(create_token(self.b, "operator"), f"http://{self.a.address}:8740")
        there, events = f"?node={self.b.name}", operator.events()
        self.assertEqual(operator.get(f"/v1/node{there}")["node"], self.b.name)
        self.assertEqual(operator.get(f"/v1/runs/{run}")["report"], "Far.")
        self.assertEqual(operator.ask("POST", f"/v1/actors/store/kill{there}")[0], 403)
        self.assertEqual(operator.ask("POST", f"/v1/runs{there}", self.job("true"))[0], 403)
        _, later = operator.ask("POST", f"/v1/runs/{run}/continue{there}")
        self.assertTrue(events.until(lambda event: later["id"] in event["runs"]))
        self.assertEqual(self.a.show(later["id"])["timeline"][0]["who"], "token operator")


class SignsIn:
    """Adds OAuth to a simulated forge, on which the owner is signed in and always agrees."""

    def settings(self):
        return super().settings() | {"oauth": {"id": 17, "secret": {"env": "HOOK_SECRET"}}}

    def answer(self, request):
        if request.path == self.authorize_path:
            self.asked = request.query
            back = urlencode({"code": "the+code", "state": self.asked["state"]})
            return Response(302, b"", {"Location": f"{self.asked['redirect_uri']}?{back}"})
        if request.path == self.token_path:
            form = dict(parse_qsl(request.body.decode()))
            digest = hashlib.sha256(form.pop("code_verifier").encode()).digest()
            assert base64.urlsafe_b64encode(digest).decode()[:-1] == self.asked["code_challenge"]
            assert request.headers["Accept"] == "application/json"
            wanted = {"grant_type": "authorization_code", "code": "the+code", "client_id": "17"}
            wanted |= {"client_secret": self.secret, "redirect_uri": f"{URL}/auth/callback"}
            return Response(200, {"access_token": "owners"}) if form == wanted else self.refusal
        if request.headers["Authorization"] == "Bearer owners":
            assert request.path == self.user_path
            return Response(200, self.owners_profile())
        return super().answer(request)


class GitHubWithLogin(SignsIn, GitHub):
    authorize_path, token_path = "/login/oauth/authorize", "/login/oauth/access_token"
    user_path, scope = "/api/v3/user", None
    refusal = Response(200, {"error": "bad_verification_code"})

    def owners_profile(self):
        return self.users[OWNER]


class GitLabWithLogin(SignsIn, GitLab):
    authorize_path, token_path = "/oauth/authorize", "/oauth/token"
    user_path, scope = "/api/v4/user", "read_user"
    refusal = Response(400, {"error": "invalid_grant"})

    def owners_profile(self):
        return {"id": self.users[OWNER].id, "username": OWNER}


class SignInOnGitHub(Forges, ModelTest):
    forge_class = GitHubWithLogin

    def test_only_the_browser_that_began_is_signed_in(self):
        self.start_with_script("true", web={"url": URL, "login": self.forge.kind})
        self.ask()
        (record,) = self.await_runs()
        visitor = Visitor()
        to_forge = visitor.fetch("/auth/login?next=//example.org").headers["Location"]
        back = visitor.fetch(to_forge).headers["Location"]
        self.assertEqual(self.forge.asked.get("scope"), self.forge.scope)
        other = Visitor()
        other.fetch("/auth/login")
        for browser, address, problem in [
            (Visitor(), back, "expired"),
            (other, back, "expired"),
            (visitor, back.replace("code=the", "code=no"), "forge"),
            (visitor, back.replace("code=the", "error=access_denied"), "denied"),
        ]:
            self.assertEqual(browser.browse(address).address, f"{URL}/login?problem={problem}")
            self.assertIsNone(browser.get("/v1/session")["user"])
        self.assertEqual(visitor.browse(back).address, f"{URL}/")
        self.assertEqual([run["id"] for run in visitor.get("/v1/runs")], [record["id"]])


class SignInOnGitLab(SignInOnGitHub):
    forge_class = GitLabWithLogin
