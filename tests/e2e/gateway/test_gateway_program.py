"""Tests the gateway on its own, with the test as keeper, runner, job and provider."""

import gzip
import http.client
import json
import select
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor, wait

from harness import namespaces
from harness.case import TroupeTest
from harness.gateway import (
    CHAT,
    DONE,
    FINISH,
    FIRST,
    KEY,
    STREAM,
    STREAM_USD,
    TOKEN,
    Gateway,
    Provider,
    answer,
    drain,
    error,
    event,
    long_stream,
    upstream,
)
from harness.memory import MemoryWatch
from harness.waiting import until

NEVER = threading.Event()
PATIENT = {"provider_wait": 60_000}
AGENT = PATIENT | {"serves_agent": True}
AT_ONCE = {"retry-after-ms": "1"}
ROLE = event({"choices": [{"delta": {"role": "assistant", "content": ""}}]})
OVERLOADED = event({"error": {"code": 503, "message": "busy"}})
POST = f"POST {CHAT} HTTP/1.1\r\nx-api-key: {TOKEN}\r\nConnection: close\r\n".encode()


class GatewayTest(TroupeTest):
    hosts = "127.0.0.1 localhost\n"

    def setUp(self):
        super().setUp()
        # The mounts come first, since an ordinary user has rights only over the namespace that was
        # made last.
        (self.scratch / "hosts").write_text(self.hosts)
        namespaces.bind_read_only(self.scratch / "hosts", "/etc/hosts")
        namespaces.keep_only_loopback()

    def start(self, *steps, api="openai-chat", settings=None, **allowance):
        self.provider = Provider(*steps)
        plan = {
            "upstream": upstream(self.provider.url, api, **settings or {}),
            "allowance": allowance,
        }
        return Gateway(plan).listen()

    def assert_usage(self, meter, **expected):
        self.assert_has(meter["usage"], **expected)


class Forwarding(GatewayTest):
    def test_the_provider_gets_the_key_and_only_listed_headers(self):
        gateway = self.start()
        headers = {"Authorization": f"Bearer {TOKEN}", "OpenAI-Project": "p", "User-Agent": "pi"}
        self.assertEqual(gateway.call(headers=headers).body, b"".join(STREAM))
        (request,) = self.provider.requests
        self.assertEqual(request["path"], CHAT)
        self.assertEqual(request["headers"].get_all("Authorization"), [f"Bearer {KEY}"])
        self.assertEqual(request["headers"].get_all("User-Agent"), ["pi"])
        self.assertNotIn("OpenAI-Project", request["headers"])
        self.assertEqual(json.loads(request["body"])["stream_options"], {"include_usage": True})
        self.assert_usage(gateway.meter(), turns=1, cost_usd=STREAM_USD, estimated=False)

    def test_counting_tokens_is_free(self):
        usage = {"input_tokens": 7, "cache_read_input_tokens": 5, "output_tokens": 3}
        reply = answer([json.dumps({"type": "message", "usage": usage}).encode()])
        gateway = self.start(reply, api="anthropic-messages", turns=1)
        for path in ["/v1/messages/count_tokens", "/v1/messages?beta=true"]:
            self.assertEqual(gateway.call(path, {"x-api-key": TOKEN}).status, 200)
            self.assertEqual(self.provider.requests[-1]["path"], path)
            self.assertEqual(self.provider.requests[-1]["headers"]["x-api-key"], KEY)
        self.assert_usage(gateway.end(), turns=1, input_tokens=7, cache_read_tokens=5)

    def test_a_compressed_reply_is_still_read(self):
        usage = {"input_tokens": 9, "output_tokens": 2}
        response = {"output": "x" * 1_000_000, "usage": usage}
        text = event({"type": "response.completed", "response": response})
        reply = answer([gzip.compress(text)], headers={"Content-Encoding": "gzip"})
        gateway = self.start(reply, api="openai-responses")
        self.assertEqual(gateway.call("/v1/responses").body, text)
        self.assert_usage(gateway.meter(), input_tokens=9, output_tokens=2, estimated=False)

    def test_what_is_refused_reaches_nobody_and_is_no_turn(self):
        gateway = self.start()
        self.assertEqual(gateway.call(headers={"Authorization": "Bearer other"}).status, 401)
        self.assertEqual(gateway.call("/v1/files").status, 404)
        self.assertEqual(gateway.call(model="other").status, 403)
        self.assertEqual(gateway.call(web_search_options={}).status, 403)
        for status, request in [
            (b"400", b"not http\r\n\r\n"),
            (b"400", POST + b'Content-Length: 25\r\n\r\n{"model":"x","model":"m"}'),
            (b"400", POST + b"Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n{}"),
            (b"401", b"HEAD / HTTP/1.1\r\n\r\n"),
            (b"403", b"CONNECT listed.test:443 HTTP/1.1\r\nConnection: close\r\n\r\n"),
            (b"413", POST + b"Content-Length: 99999999999\r\n\r\n"),
            (b"413", POST + b"Transfer-Encoding: chunked\r\n\r\nfffffffff\r\n"),
            (b"431", POST + b"Long: " + b"x" * 200_000),
            (b"431", POST + b"Transfer-Encoding: chunked\r\n\r\n1;" + b"x" * 200_000),
        ]:
            self.assertEqual(gateway.send_raw(request).split()[1], status, request[:120])
        self.assertEqual(self.provider.requests, [])
        self.assert_usage(gateway.end(), turns=0)

    def test_a_chunked_request_arrives_byte_for_byte(self):
        gateway = self.start()
        head = POST + b"Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n"
        reply = gateway.send_raw(head + b'9\r\n{ "model"\r\n6\r\n: "m"}\r\n0\r\n\r\n')
        self.assertTrue(reply.startswith(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200"), reply)
        self.assertEqual(self.provider.requests[0]["body"], b'{ "model": "m"}')

    def test_connections_are_kept_on_both_sides(self):
        gateway = self.start()
        connection = gateway.connect()
        for _ in range(3):
            reply = gateway.send(connection=connection).getresponse()
            self.assertEqual((reply.read(), reply.will_close), (b"".join(STREAM), False))
        self.assertEqual(len({request["peer"] for request in self.provider.requests}), 1)

    def test_a_connection_past_the_bound_waits_for_a_place(self):
        gateway = self.start()
        idle = [gateway.connect() for _ in range(256)]
        for connection in idle:
            gateway.send(connection=connection).getresponse().read()
            gateway.lines()
        waiting = gateway.send()
        self.assertEqual(select.select([waiting.sock], [], [], 0.5)[0], [])
        idle[0].close()
        self.assertEqual(waiting.getresponse().status, 200)

    def test_errors_pass_through_free_and_without_the_key(self):
        echo = answer([f"bad {KEY[:8]}".encode(), f"{KEY[8:]}!".encode()], 401, {"Seen": KEY})
        gateway = self.start(echo, error(500), answer([], 307, {"Location": "/v1/elsewhere"}))
        reply = gateway.call()
        self.assertEqual((reply.body, reply.headers["Seen"]), (b"bad [secret]!", "[secret]"))
        self.assertEqual([reply.status, gateway.call().status], [401, 500])
        self.assertEqual(gateway.call().status, 307)
        self.assertEqual(len(self.provider.requests), 3)
        self.assert_usage(gateway.end(), turns=3, input_tokens=0, cost_usd=0, estimated=False)

    def test_an_unreachable_provider_is_a_502_that_says_why(self):
        gateway = Gateway({"upstream": upstream("http://127.0.0.1:9/v1")}).listen()
        reply = gateway.call()
        self.assertEqual(reply.status, 502)
        self.assertIn(b"Connection refused", reply.body)
        self.assert_usage(gateway.meter(), turns=1, cost_usd=0, estimated=False)

    def test_tls_is_verified(self):
        def make(name, *options):
            command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
            files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={name}"]
            subprocess.run(
                [*command.split(), *files, *options],
                cwd=self.scratch,
                check=True,
                capture_output=True,
            )

        make("ca")
        make("leaf", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.scratch / "leaf.pem", self.scratch / "leaf.key")
        url, ca = Provider(tls=tls).url, str(self.scratch / "ca.pem")
        for target, env, said in [
            (url, {"SSL_CERT_FILE": ca}, DONE),
            (url, {"CURL_CA_BUNDLE": ca}, DONE),
            (url, {}, b"certificate"),
            (url.replace("127.0.0.1", "localhost"), {"SSL_CERT_FILE": ca}, b"certificate"),
        ]:
            self.assertIn(said, Gateway({"upstream": upstream(target)}, env).listen().call().body)

    def test_the_nodes_proxy_is_used_but_not_for_loopback(self):
        proxy, local = Provider(), Provider()
        for variable in ["http_proxy", "HTTP_PROXY"]:
            for url in ["http://provider.test/v1", local.url]:
                env = {variable: proxy.url.removesuffix("/v1")}
                Gateway({"upstream": upstream(url)}, env).listen().call()
        self.assertEqual([r["path"] for r in proxy.requests], [f"http://provider.test{CHAT}"] * 2)
        self.assertEqual(len(local.requests), 2)


class Streaming(GatewayTest):
    def test_each_event_arrives_at_once_and_is_metered_first(self):
        go_on = threading.Event()
        gateway = self.start(answer([FIRST, go_on, *STREAM[1:], NEVER]))
        connection = gateway.send()
        reply = connection.getresponse()
        self.assertEqual(reply.read(len(FIRST)), FIRST)
        self.assert_usage(gateway.meter(), turns=1, estimated=True)
        self.assertIn(b"", gateway.lines())
        go_on.set()
        reply.read(len(b"".join(STREAM[1:])))
        self.assert_usage(gateway.meter(), cost_usd=STREAM_USD, estimated=False)
        connection.close()
        self.assert_usage(gateway.end(), cost_usd=STREAM_USD, estimated=False)

    def test_a_reply_of_any_length_arrives_whole(self):
        def until_closed(body):
            def step(request):
                request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body)
                request.close_connection = True

            return step

        bodies = [FIRST * count + b"".join(STREAM) for count in range(700, 4000, 190)]
        gateway = self.start(*[s for b in bodies for s in (answer([b]), until_closed(b))])
        for body in bodies:
            self.assertEqual([gateway.call().body, gateway.call().body], [body, body])
        self.assert_usage(gateway.meter(), output_tokens=100 * len(bodies), estimated=False)

    def test_a_cut_stream_looks_cut_and_is_estimated(self):
        gateway = self.start(answer([FIRST], whole=False), answer([FIRST]))
        for turns in [1, 2]:
            with self.assertRaises(http.client.IncompleteRead):
                gateway.call()
            self.assert_usage(gateway.meter(), estimated=True)
            self.assertGreaterEqual(gateway.meter()["usage"]["output_tokens"], 1000 * turns)

    def test_a_reply_without_usage_is_estimated(self):
        gateway = self.start(answer([FIRST, FINISH, DONE]), tokens=1000)
        self.assertEqual([gateway.call().status, gateway.call().status], [200, 400])
        self.assert_usage(gateway.meter(), turns=1, estimated=True)

    def test_a_job_that_hangs_up_ends_the_call_and_pays(self):
        dropped = threading.Event()
        gateway = self.start(lambda request: request.rfile.read(1) or dropped.set())
        connection = gateway.send()
        until(lambda: self.provider.requests, "the call")
        connection.close()
        until(dropped.is_set, "the gateway to hang up")
        self.assert_usage(gateway.end(), turns=1, estimated=True)

    def test_a_silent_model_gives_no_sign_of_life_and_does_not_delay_the_end(self):
        gateway = self.start(lambda _: NEVER.wait())
        connection = gateway.send()
        connection.sock.settimeout(1.5)
        self.assertRaises(TimeoutError, connection.sock.recv, 1)
        until(lambda: self.provider.requests, "the call")
        self.assert_usage(gateway.end(), turns=1, estimated=True)
        self.assertNotIn(b"", gateway.lines())

    def test_it_ends_without_ever_having_had_a_socket(self):
        self.assert_usage(Gateway({}).end(), turns=0)

    def test_memory_does_not_grow_with_a_long_reply_or_a_job_that_does_not_read(self):
        gateway = self.start(answer(), answer(long_stream(200)))
        gateway.call()
        memory = MemoryWatch(gateway.process.pid)
        unread = gateway.send()
        until(lambda: len(self.provider.requests) == 2, "the call that is not read")
        for connection in [gateway.send(), unread]:
            self.assertGreater(drain(connection.getresponse()), 200 * 2**20)
        memory.assert_below(8 * 2**20)
        self.assert_usage(gateway.meter(), output_tokens=150, estimated=False)


class Limits(GatewayTest):
    def test_exactly_the_allowed_turns_get_through_at_once(self):
        refused = threading.Event()
        gateway = self.start(answer([refused, *STREAM]), turns=5)
        with ThreadPoolExecutor(20) as pool:
            replies = [pool.submit(gateway.call) for _ in range(20)]
            until(lambda: sum(reply.done() for reply in replies) == 15, "the refusals")
            refused.set()
        self.assertEqual(sorted(r.result().status for r in replies), [200] * 5 + [400] * 15)
        self.assertEqual(len(self.provider.requests), 5)
        self.assert_has(gateway.meter(), stop="turn-budget")
        self.assert_usage(gateway.meter(), turns=5)

    def test_the_first_call_past_the_cost_is_refused_for_good(self):
        gateway = self.start(usd=2.5 * STREAM_USD)
        self.assertEqual([gateway.call().status for _ in range(3)], [200] * 3)
        self.assert_has(gateway.meter(), stop=None)
        reply = gateway.call()
        self.assert_has(gateway.meter(), stop="cost-budget")
        self.assertEqual((reply.status, reply.headers["x-should-retry"]), (400, "false"))
        self.assertIn(gateway.meter()["message"], json.loads(reply.body)["error"]["message"])

    def test_a_429_is_waited_out_within_one_turn(self):
        gateway = self.start(*[error(429, {"retry-after-ms": "1"})] * 2, answer(), turns=1)
        self.assertEqual(gateway.call().body, b"".join(STREAM))
        self.assertEqual(len(self.provider.requests), 3)
        self.assertTrue(any(json.loads(line)["rate_limited"] for line in gateway.lines() if line))
        self.assert_has(gateway.meter(), rate_limited=False)
        self.assert_usage(gateway.meter(), turns=1, cost_usd=STREAM_USD)

    def test_a_long_wait_shows_life_and_costs_nothing(self):
        gateway = self.start(error(429, {"Retry-After": "3600"}))
        connection = gateway.send()
        until(lambda: gateway.lines().count(b"") >= 3, "signs of life")
        self.assert_has(gateway.meter(), rate_limited=True)
        connection.close()
        until(lambda: not gateway.meter()["waiting"], "the wait to end")
        self.assert_usage(gateway.end(), turns=0, input_tokens=0, estimated=False)
        self.assertEqual(len(self.provider.requests), 1)

    def test_an_exhausted_quota_is_final(self):
        gateway = self.start(error(429, type="insufficient_quota", message=f"none for {KEY}"))
        self.assertEqual([gateway.call().status, gateway.call().status], [429, 400])
        self.assert_has(gateway.meter(), stop="provider-quota", rate_limited=False)
        self.assertIn("none for [secret]", gateway.meter()["message"])
        self.assertEqual(len(self.provider.requests), 1)


class SideBySide(GatewayTest):
    def test_calls_overlap_while_they_could_not_use_up_what_is_left(self):
        go_on = threading.Event()
        gateway = self.start(answer(), answer([go_on, *STREAM]), usd=0.5)
        gateway.call()
        self.provider.steps, self.provider.requests = self.provider.steps[1:], []
        with ThreadPoolExecutor(5) as pool:
            # With its input, each could cost a little over $0.20.
            replies = [pool.submit(gateway.call, max_tokens=1000) for _ in range(5)]
            until(lambda: len(self.provider.requests) >= 3, "three calls")
            self.assertEqual(wait(replies, timeout=0.5).done, set())
            self.assertEqual(len(self.provider.requests), 3)
            go_on.set()
        self.assertEqual([reply.result().status for reply in replies], [200] * 5)
        self.assert_has(gateway.meter(), stop=None)

    def test_a_tier_that_nobody_asked_for_is_allowed_for(self):
        usage = event({"usage": {"prompt_tokens": 1, "completion_tokens": 1000}})
        dear = [FIRST, FINISH, event({"service_tier": "priority"}), usage, DONE]
        go_on = threading.Event()
        gateway = self.start(answer([go_on, *dear]), usd=0.9)
        with ThreadPoolExecutor(20) as pool:
            replies = [pool.submit(gateway.call, max_tokens=1000) for _ in range(20)]
            wait(replies, timeout=0.5)
            go_on.set()
        self.assertEqual(len(self.provider.requests), 4)  # Each costs $0.25.


class Trouble(GatewayTest):
    def test_rate_limits_inside_streams_are_waited_out_for_nothing(self):
        created = event({"type": "response.created", "response": {"usage": None}})
        failure = {"code": "rate_limit_exceeded", "message": "slow down"}
        failed = event({"type": "response.failed", "response": {"error": failure}})
        limited = answer([created, event({"type": "error", **failure}), failed], 200, AT_ONCE)
        usage = {"input_tokens": 500, "output_tokens": 50}
        whole = [created, event({"type": "response.completed", "response": {"usage": usage}})]
        gateway = self.start(*[limited] * 5, answer(whole), api="openai-responses", usd=1)
        self.assertEqual(gateway.call("/v1/responses", input="x" * 440_000).body, b"".join(whole))
        self.assert_usage(gateway.meter(), turns=1, cost_usd=STREAM_USD, estimated=False)

    def test_a_provider_that_is_not_there_yet_is_waited_for(self):
        gateway = Gateway({"upstream": upstream("http://127.0.0.1:8099/v1", **PATIENT)}).listen()
        connection = gateway.send()
        until(lambda: "Connection refused" in str(gateway.meter()), "the wait")
        Provider(address=("127.0.0.1", 8099))
        self.assertEqual(connection.getresponse().read(), b"".join(STREAM))
        self.assert_has(gateway.meter(), waiting="", failure=None)

    def test_only_an_agent_is_spared_an_error_after_output(self):
        broken = answer([FIRST, OVERLOADED], 200, AT_ONCE)
        gateway = self.start(broken, answer(), settings=AGENT)
        self.assertEqual(gateway.call().body, b"".join(STREAM))
        self.assert_usage(gateway.meter(), turns=2, estimated=True)

        seen = threading.Event()
        gateway = self.start(answer([FIRST, seen, OVERLOADED]), settings=PATIENT)
        reply = gateway.send().getresponse()
        seen.set()
        self.assertEqual(reply.read(), FIRST + OVERLOADED)
        self.assertIn("busy", gateway.meter()["failure"]["message"])

    def test_a_worker_gets_the_opening_of_a_reply_that_is_slow_to_begin(self):
        gateway = self.start(answer([ROLE, NEVER]))
        self.assertEqual(gateway.send().getresponse().read(len(ROLE)), ROLE)

    def test_an_agents_long_reply_arrives_whole_in_bounded_memory(self):
        gateway = self.start(answer(), answer(long_stream(50)), settings=AGENT)
        gateway.call()
        memory = MemoryWatch(gateway.process.pid)
        self.assertEqual(drain(gateway.send().getresponse()), sum(map(len, long_stream(50))))
        memory.assert_below(8 * 2**20)

    def test_tries_that_are_paid_for_count_against_the_cap(self):
        cut = answer([FIRST], 200, AT_ONCE, whole=False)
        gateway = self.start(cut, settings=AGENT, usd=0.25)
        self.assertEqual(gateway.call().status, 400)
        self.assert_has(gateway.meter(), stop="cost-budget")
        self.assertEqual(len(self.provider.requests), 3)

    def test_a_web_page_in_place_of_a_reply_ends_an_agent_for_nothing(self):
        page = answer([b"<html>Welcome</html>"], headers={"Content-Type": "text/html"})
        gateway = self.start(page, settings=AGENT)
        self.assertRaises(http.client.IncompleteRead, gateway.call)
        self.assert_has(gateway.meter(), stop="provider-rejected")
        self.assert_usage(gateway.meter(), cost_usd=0)

    def test_a_provider_that_cannot_count_tokens_ends_nothing(self):
        gateway = self.start(error(404), error(500), api="anthropic-messages", settings=AGENT)
        statuses = [gateway.call("/v1/messages/count_tokens").status for _ in range(2)]
        self.assertEqual(statuses, [404, 500])
        self.assert_usage(gateway.end(), turns=0)
        self.assert_has(gateway.meter(), stop=None, failure=None)

    def test_a_provider_that_named_a_dearer_tier_is_asked_for_the_default(self):
        gateway = self.start(answer([event({"service_tier": "priority"}), *STREAM]), answer())
        gateway.call()
        self.assert_usage(gateway.meter(), cost_usd=2.5 * STREAM_USD, estimated=True)
        gateway.call()
        asked = [json.loads(r["body"]).get("service_tier") for r in self.provider.requests]
        self.assertEqual(asked, [None, "default"])


class Proxy(GatewayTest):
    """The test's own network has only a loopback interface, which holds the public address."""

    PUBLIC, PRIVATE = "11.22.33.44", "10.1.2.3"
    hosts = (
        f"{PUBLIC} listed.test other.test mixed.test\n"
        f"{PRIVATE} private.test mixed.test\n"
        "127.0.0.1 loopback.test\n"
    )

    def setUp(self):
        super().setUp()
        namespaces.add_loopback_address(self.PUBLIC)
        self.site = Provider(answer([b"page"]), address=("0.0.0.0", 443))
        listed = ["listed.test", "private.test", "loopback.test", "mixed.test", "other.test:8443"]
        self.gateway = Gateway({"proxies": True, "network": {"hosts": listed}}).listen()

    def status_of(self, target):
        request = f"CONNECT {target} HTTP/1.1\r\nConnection: close\r\n\r\n"
        return int(self.gateway.send_raw(request.encode()).split()[1])

    def test_a_listed_host_is_tunnelled_and_noted_once(self):
        connection = self.gateway.connect()
        connection.set_tunnel("Listed.test", 443)
        for body in [b"", b"x" * 5_000_000]:
            connection.request("POST", "/path", body)
            self.assertEqual(connection.getresponse().read(), b"page")
            self.assertEqual(self.site.requests[-1]["body"], body)
        self.assertEqual(len(self.gateway.lines()), 1)  # Traffic is no sign of life.
        self.assert_has(self.gateway.meter(), reached_hosts=["listed.test"])

    def test_plain_http_is_passed_on_for_the_host_that_was_checked(self):
        site = Provider(answer([b"plain"]), address=(self.PUBLIC, 80))
        connection = self.gateway.connect()
        headers = {"Host": "other.test", "Proxy-Authorization": "x"}
        connection.request("POST", "http://listed.test/a?b", b"sent", headers)
        self.assertEqual(connection.getresponse().read(), b"plain")
        (request,) = site.requests
        self.assert_has(request, path="/a?b", body=b"sent")
        self.assertEqual(request["headers"].get_all("Host"), ["listed.test"])
        self.assertNotIn("Proxy-Authorization", request["headers"])

    def test_other_hosts_are_refused_and_noted(self):
        many = [f"host{number}.test" for number in range(20)]
        for target in ["other.test:443", "OTHER.test:80", "listed.test:22", "a$b:443", *many]:
            self.assertEqual(self.status_of(target), 403, target)
        noted = ["other.test", "listed.test:22", *many[:10]]
        self.assert_has(self.gateway.meter(), refused_hosts=noted)

    def test_a_listed_name_must_have_only_public_addresses(self):
        hosts = ["private.test", "loopback.test", "mixed.test"]
        for host in hosts:
            self.assertEqual(self.status_of(f"{host}:443"), 403, host)
        noted = [f"{host}=private" for host in hosts]
        self.assert_has(self.gateway.end(), refused_hosts=noted, reached_hosts=[])

    def test_a_listed_host_that_is_down_is_a_502(self):
        self.assertEqual(self.status_of("other.test:8443"), 502)
