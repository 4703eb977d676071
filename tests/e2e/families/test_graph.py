"""Tests `troupe graph`."""

from harness.case import TroupeTest
from harness.dispatch import open_workspace


def rule(name, **run):
    return {"on": {"type": "cron", "id": name, "pattern": "0 3 * * *"}, "run": run}


class Graph(TroupeTest):
    def setUp(self):
        super().setUp()
        open_workspace(self.troupe, "work")
        self.troupe.defaults["driver"] = "pi"

    def edges(self, **config):
        self.troupe.configure(**config)
        graph = self.troupe.json("graph")
        edges = [(edge["from"], edge["kind"], edge["to"]) for edge in graph["edges"]]
        ends = {end for start, _, stop in edges for end in (start, stop)}
        self.assertCountEqual([node["id"] for node in graph["nodes"]], ends)
        return edges

    def test_it_shows_what_can_lead_to_what_without_a_node(self):
        triggers = [
            rule("nightly", folder="work", flow="closed", task="Go.", loop=["big"]),
            rule("audit", command="audit all"),
        ]
        loop = {"rules": [{"on": "big", "run": ["review", "qa"]}]}
        self.assertCountEqual(
            self.edges(triggers=triggers, loop=loop, dispatch={"roots": ["work"]}),
            [
                ("trigger:nightly", "runs", "flow:closed in work"),
                ("trigger:audit", "runs", "command:/audit all"),
                ("entry:dispatch", "runs", "flow:tidy in work"),
                ("flow:closed in work", "chains", "flow:tidy in work"),
                ("flow:tidy in work", "chains", "flow:tidy in work"),
                ("flow:closed in work", "declares", "kind:big"),
                ("kind:big", "reviews", "prompt:review"),
                ("kind:big", "reviews", "prompt:qa"),
            ],
        )
        self.assertFalse(self.troupe.state.exists())

    def test_chains_follow_the_depth_limit(self):
        open_workspace(self.troupe, ".")
        first, again = [
            (start, "chains", "flow:tidy") for start in ("entry:troupe run", "flow:tidy")
        ]
        for depth, expected in enumerate([[], [first], [first, again]]):
            edges = self.edges(chain={"maxDepth": depth}, loop={"rules": []})
            self.assertCountEqual(edges, expected)

    def test_a_users_text_stays_text(self):
        command = 'say "]] <b>&lt; `é` \\N'
        self.troupe.configure(triggers=[rule("end", command=command)], loop={"rules": []})
        self.assertEqual(
            self.troupe.call("graph").stdout.splitlines(),
            [
                "flowchart LR",
                '  n0(["end<br/>cron 0 3 #42; #42; #42;"])',
                '  n1[["/say #34;#93;#93; #60;b#62;#38;lt#59; #96;é#96; #92;N<br/>command"]]',
                "  n0 --> n1",
            ],
        )
        dot = self.troupe.call("graph", "--format", "dot").stdout
        self.assertIn(r'label="/say \"]] <b>&amp;lt; `é` \\N\ncommand"];', dot)
        self.assertRegex(dot, r"(?s)^digraph troupe {.*n0 -> n1.*}\n$")
