"""Runs three nodes, each in a network namespace of its own, on a bridge that PostgreSQL is on
too."""

import os
import socket
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import libc, namespaces
from harness.model import KEY, PRICES, ModelTest
from harness.paths import BUILD
from harness.postgres import Postgres
from harness.project import Project
from harness.relay import Relay
from harness.waiting import until

HUB, PEER_PORT = "10.77.0.1", 8741
HUB_MAC, NOBODYS_MAC = "02:00:00:00:00:01", "02:00:00:00:00:02"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}


def ip(commands, prefix=()):
    subprocess.run(
        [*prefix, "ip", "-batch", "-"], input=commands, text=True, env=ENVIRONMENT, check=True
    )


class Host(Project):
    """Only the node runs in the namespace, so the command line still works when it is cut off."""

    def __init__(self, scratch, name, number):
        (scratch / name).mkdir()
        super().__init__(scratch / name, BUILD)
        self.name, self.address = name, f"10.77.0.{number}"
        holder = subprocess.Popen(["unshare", "--net", "sleep", "infinity"], env=ENVIRONMENT)
        self._namespace = Path(f"/proc/{holder.pid}/ns/net")
        own = Path("/proc/self/ns/net").readlink()
        until(lambda: self._namespace.readlink() != own, "the namespace")
        self._inside = ["nsenter", f"--net={self._namespace}"]
        ip(f"link add {name} up master hub type veth peer name eth0 netns {holder.pid}")
        ip(f"addr add {self.address}/24 dev eth0\nlink set eth0 up\nlink set lo up", self._inside)

    def spawn_node(self):
        with self.node_log.open("a") as log:
            self.node = subprocess.Popen(
                [*self._inside, self.program, "node"],
                cwd=self.root,
                env=self.env,
                stdout=log,
                stderr=log,
            )

    def cut_off(self):
        ip(f"link set dev {self.name} nomaster")

    def reconnect(self):
        ip(f"link set dev {self.name} master hub")

    def block(self, address):
        """Makes all that this host sends to the address vanish. It still hears from there."""
        ip(f"neigh replace {address} lladdr {NOBODYS_MAC} nud permanent dev eth0", self._inside)

    def unblock(self, address):
        ip(f"neigh del {address} dev eth0", self._inside)

    def share_port(self, port):
        """Shows a server on the test's loopback on this host's, also while it is cut off."""

        def listen():
            with self._namespace.open() as namespace:
                libc.call("setns", namespace.fileno(), namespaces.CLONE_NEWNET)
            return socket.create_server(("127.0.0.1", port))

        with ThreadPoolExecutor(1) as thread:  # The thread stays in that namespace.
            Relay(thread.submit(listen).result(), ("127.0.0.1", port))


class Cluster:
    """A test's own network must be in place."""

    def __init__(self, scratch, names=("ash", "birch", "cedar"), connections=100):
        # A bridge without an address of its own takes a port's, and loses it when that is cut off.
        ip(f"link add hub address {HUB_MAC} up type bridge\naddr add {HUB}/24 dev hub")
        self.postgres = Postgres(HUB, connections)
        self.hosts = [Host(scratch, name, number) for number, name in enumerate(names, start=2)]
        self.hosts[0].call("certs", scratch / "certs", *names)
        for host in self.hosts:
            files = {"ca": "ca.pem", "cert": f"{host.name}.pem", "key": f"{host.name}.key"}
            host.env["DATABASE"] = self.postgres.url()
            host.settings["cluster"] = {
                "database": {"env": "DATABASE"},
                "name": host.name,
                "listen": f"{host.address}:{PEER_PORT}",
                "tls": {key: str(scratch / "certs" / file) for key, file in files.items()},
            }


class ClusterTest(ModelTest):
    """The nodes are `a`, `b` and `c`, and `troupe` is `a`. Each can reach the model."""

    def setUp(self):
        if os.geteuid() != 0:
            raise unittest.SkipTest("only root can wire network namespaces together")
        super().setUp()
        cluster = Cluster(self.scratch)
        self.addCleanup(cluster.postgres.close)
        self.postgres, self.hosts = cluster.postgres, cluster.hosts
        self.a, self.b, self.c = self.hosts
        local = {"api": "openai-chat", "url": self.model.url + "/v1", "key": {"env": "LOCAL_KEY"}}
        for host in self.hosts:
            host.share_port(self.model.server_port)
            host.env["LOCAL_KEY"] = KEY
            host.settings = self.troupe.settings | host.settings
            host.settings["providers"] = {"local": local | {"models": {"m1": PRICES}}}
            host.defaults = self.troupe.defaults
            if self.sandboxed:
                del host.settings["sandbox"]
        self.troupe = self.a

    def tearDown(self):
        logs = [(host.name, host.node_log.read_text().splitlines()[-12:]) for host in self.hosts]
        self.node_said = [f"{name} {line}" for name, lines in logs for line in lines]

    def start(self, **config):
        """Starts all nodes at once, so that they race to make the tables."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda host: host.start_node(**{"concurrency": 4, **config}), self.hosts))

    def members(self):
        return {node["name"]: node for node in self.a.json("nodes")}

    def await_state(self, run, state):
        until(lambda: self.a.show(run)["state"] == state, f"{run} to be {state}")
        return self.a.show(run)

    def steer_to(self, host, start_work):
        """Only that node can take the work, which any may take from then on."""
        others = [other for other in self.hosts if other is not host]
        for other in others:
            other.call("drain", "--detach")
        result = start_work()
        for other in others:
            other.call("drain", "--undo")
        return result
