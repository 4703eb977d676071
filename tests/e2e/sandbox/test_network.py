"""Tests the entries of `network`, and the advice for a refusal. Each test has a network of its own,
with no way out."""

from harness import namespaces, users
from harness.advice import advised
from harness.case import AsUser, Sandboxed
from harness.doctor import findings
from harness.images import InImage
from harness.model import ModelTest
from harness.package_site import PackageSite

PUBLIC, PRIVATE = "11.0.0.7", "10.1.2.3"
HOSTS = f"""127.0.0.1 localhost
{PUBLIC} site.test a.site.test b.a.site.test other.test
{PRIVATE} inside.test inside.site.test
"""


class NetworkTest(Sandboxed, ModelTest):
    def setUp(self):
        super().setUp()
        namespaces.add_loopback_address(PUBLIC)
        namespaces.add_loopback_address(PRIVATE, alias=2)
        namespaces.bind_read_only(self.troupe.write(self.scratch / "hosts", HOSTS), "/etc/hosts")
        with users.original_rights():
            self.site = PackageSite(("0.0.0.0", 80))
        self.port = PackageSite(("0.0.0.0", 0)).server_port
        self.start_with_model("ok")

    def reached(self, hosts, network, script=""):
        """Returns those of the hosts whose page a job could load."""
        lines = [f"try {host} curl -fsS http://{host}/" for host in hosts]
        self.record = self.troupe.run(self.caller("\n".join([*lines, script]), network=network))
        self.assert_has(self.record, state="completed")
        return self.board.values("worked", self.record["id"])


class Entries(NetworkTest):
    def test_public_allows_every_public_host_on_the_webs_ports(self):
        other_port = f"site.test:{self.port}"
        hosts = ["site.test", "other.test", PUBLIC, other_port, "inside.test", PRIVATE]
        self.assertEqual(self.reached(hosts, "public"), hosts[:3])
        self.assertEqual(self.record["refusedHosts"], [PRIVATE, "inside.test", other_port])
        self.assertEqual(self.reached(hosts, ["public", other_port]), hosts[:4])

    def test_a_wildcard_allows_the_public_subdomains(self):
        hosts = ["a.site.test", "b.a.site.test", "site.test", "inside.site.test"]
        self.assertEqual(self.reached(hosts, ["*.site.test"]), hosts[:2])
        refusals = {each["host"]: each["cause"] for each in self.record["hostRefusals"]}
        self.assertEqual(refusals, {"site.test": "unlisted", "inside.site.test": "private"})

    def test_a_private_host_is_allowed_by_its_marked_name_or_its_address(self):
        hosts = ["inside.test", PRIVATE, f"{PRIVATE}:{self.port}"]
        self.assertEqual(self.reached(hosts, ["inside.test"]), [])
        self.assertEqual(self.site.paths, [])
        self.assertEqual(self.reached(hosts, [{"host": "inside.test", "private": True}]), hosts[:1])
        self.assertEqual(self.reached(hosts, [PRIVATE]), [PRIVATE])

    def test_the_advice_allows_what_was_refused_and_keeps_what_was_allowed(self):
        hosts = ["a.site.test", "other.test", "inside.test", "inside.site.test"]
        hosts += [f"{PRIVATE}:{self.port}"]
        self.assertEqual(self.reached(hosts, ["*.site.test"]), hosts[:1])
        shown = self.troupe.call("show", self.record["id"]).stdout
        self.assertIn("inside.site.test (a private address)", shown)
        self.assertEqual(self.reached(hosts, advised("network", shown)), hosts)
        self.assert_has(self.record, refusedHosts=[], network=None)

    def test_doctor_finds_a_listed_name_that_would_be_refused(self):
        self.troupe.configure(defaults={"network": ["site.test", "inside.test", "absent.test"]})
        said = findings(self.troupe, status=1)
        self.assertIn("note network absent.test: cannot resolve", said)
        self.assertIn("failed network the gateway would refuse inside.test (a private", said)
        self.troupe.configure(defaults={"network": advised("network", said)})
        self.assertNotIn("failed network", findings(self.troupe, status=0))
        self.assertEqual(self.reached(["inside.test"], advised("network", said)), ["inside.test"])


class Loopback(NetworkTest):
    def test_only_a_listed_port_of_the_machine_is_in_reach_beside_the_model(self):
        by_address, by_name = f"127.0.0.1:{self.port}", f"localhost:{self.port}"
        hosts = [by_address, by_name, "127.0.0.1"]
        for entry in [by_address, {"host": by_name, "private": True}]:
            reached = self.reached(hosts, [entry], "try model call_model")
            self.assertEqual(reached, [by_address, by_name, "model"])

    def test_the_webs_ports_are_in_reach_too(self):
        self.assertEqual(self.reached(["127.0.0.1"], ["127.0.0.1"]), ["127.0.0.1"])

    def test_a_name_that_is_not_marked_as_private_is_refused_with_advice(self):
        host = f"localhost:{self.port}"
        self.assertEqual(self.reached([host], [host]), [])
        self.assert_has(self.record, refusedHosts=[host])
        shown = self.troupe.call("show", self.record["id"]).stdout
        self.assertEqual(self.reached([host], advised("network", shown)), [host])


class LoopbackAsUser(AsUser, Loopback):
    pass


class LoopbackInImage(InImage, Loopback):
    pass


class LoopbackInImageAsUser(InImage, AsUser, Loopback):
    pass
