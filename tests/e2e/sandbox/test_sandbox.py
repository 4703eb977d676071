"""Tests what a job can see and reach, and what it cannot."""

import os
import subprocess

from harness import namespaces, users
from harness.case import AsUser, Sandboxed, TroupeTest, attempt_file
from harness.model import KEY, ModelTest
from harness.scripted_model import ScriptedModel
from harness.waiting import until

# The gateway refuses even the ranges for documentation. In a test's own network, which has no way
# out, this address is the test's own server.
PUBLIC = "11.0.0.7"


class Confinement(Sandboxed, ModelTest):
    def tried(self, script, **keys):
        """Runs a script of `try` lines in the project root. Returns the names that worked."""
        self.record = self.troupe.run(self.caller(script, folder=".", **keys))
        self.assert_has(self.record, state="completed")
        run = self.record["id"]
        worked, failed = self.board.values("worked", run), self.board.values("failed", run)
        self.assertEqual(len(worked + failed), script.count("try "))
        return worked


class Files(Confinement):
    def test_a_job_finds_no_key_in_its_environment_its_files_or_proc(self):
        self.troupe.write("keys/forge", KEY)
        self.troupe.write("a-copy", KEY)
        # The decoy shows that the search works.
        decoy = self.troupe.write(self.board.folder / "decoy", KEY)
        (self.troupe.home / ".netrc").write_text(KEY)
        forge = {"token": {"file": "keys/forge"}, "secret": {"env": "LOCAL_KEY"}}
        self.start_with_model("ok", forges={"github": forge})
        pattern = f"'[{KEY[0]}]{KEY[1:]}'"  # The script must not hold the key.
        script = f"""try model call_model
            try environment sh -c "env | grep {pattern}"
            try proc grep -as {pattern} /proc/[0-9]*/environ /proc/[0-9]*/cmdline -q
            for top in /*; do
              case $top in /usr | /*bin | /lib* | /nix | /proc | /sys | /dev) continue ;; esac
              for file in $(grep -rls -D skip {pattern} "$top"); do note found "$file"; done
            done"""
        self.assertEqual(self.tried(script), ["model"])
        self.assertEqual(self.board.values("found"), [str(decoy)])
        self.assertEqual(self.model.requests[0].headers["Authorization"], f"Bearer {KEY}")

    def test_it_cannot_read_the_home_the_database_or_the_control_socket(self):
        diary = self.troupe.home / "diary"
        diary.write_text("private")
        for state in [self.troupe.state, self.troupe.root / "state"]:
            with self.subTest(state=state):
                self.troupe.state = state
                self.start_with_model("ok")
                script = f"""try home cat {diary}
                    try database cat {state}/troupe.db
                    try socket curl --unix-socket {state}/node.sock http://troupe/v1/status
                    try node test -e /proc/{self.troupe.node.pid}/cmdline"""
                self.assertEqual(self.tried(script), [])
                self.troupe.stop_node()

    def test_it_has_its_inputs_an_outbox_and_a_fresh_home_and_tmp(self):
        self.start_with_model("ok")
        script = """try inputs cat /job/prompt.md /job/event.json /job/capsule.yaml
            try fresh test ! -e "$HOME/seen" -a ! -e /tmp/seen
            try scratch touch "$HOME/seen" /tmp/seen /outbox/seen
            try identity git config user.email
            try forgery touch /job/prompt.md
            try logs cat "$PF_AGENT_RUN_DIR/../stdout.log"
            try kernel test -w /proc/sys/kernel/core_pattern
            try system touch /usr/seen"""
        for _ in range(2):
            self.assertEqual(self.tried(script), ["inputs", "fresh", "scratch", "identity"])
            self.assertTrue(attempt_file(self.record, "job/outbox/seen").exists())
        self.assertFalse((self.troupe.home / "seen").exists())

    def test_it_runs_as_the_operator_with_no_privilege(self):
        self.start_with_model("ok")
        self.tried('note user "$(id -u) $(grep CapEff /proc/self/status)"')
        self.assertEqual(self.board.values("user"), [f"{os.geteuid()} CapEff:\t{0:016}"])
        self.assertFalse(self.ordinary_user and os.geteuid() == 0)

    def test_a_toolchain_on_path_is_there_without_its_credentials(self):
        cargo = self.troupe.home / ".cargo"
        self.troupe.write(cargo / "bin/cargo", "#!/bin/sh\n").chmod(0o755)
        self.troupe.write(cargo / "credentials.toml", "token = 'dummy'")
        self.troupe.env["PATH"] = f"{cargo}/bin:{self.troupe.env['PATH']}"
        self.start_with_model("ok")
        script = f"""try tool cargo
            try credentials grep dummy {cargo}/credentials.toml
            try planting touch {cargo}/bin/planted"""
        self.assertEqual(self.tried(script), ["tool"])

    def test_a_mount_is_read_only_unless_marked_and_must_exist(self):
        data = self.troupe.write(self.scratch / "data/table", "rows")
        self.start_with_model("ok")
        mounts = [*self.troupe.defaults["mounts"], str(data.parent)]
        script = f"try read grep rows {data}; try write touch {data}"
        self.assertEqual(self.tried(script, mounts=mounts), ["read"])
        self.assert_refused(self.troupe.run(self.job(":", mounts=["absent"])), "mount-not-found")

    def test_the_whole_machine_is_no_folder(self):
        self.troupe.start_node()
        self.assert_refused(self.troupe.run(self.job(":", folder="/")), "sandbox-unavailable")


class Toolchains(Confinement):
    def test_settings_inside_a_toolchain_are_left_out_and_the_toolchain_works(self):
        home, version = self.troupe.home, ".pyenv/versions/3.12"
        venv = ["/usr/bin/python3", "-m", "venv", "--without-pip", home / version]
        subprocess.run(venv, check=True)
        shim = f'#!/bin/sh\nexec {home / version}/bin/python "$@"\n'
        self.troupe.write(home / ".pyenv/shims/python", shim).chmod(0o755)
        for program in ["node/bin/node", *[f"tools/tool-{number}" for number in range(40)]]:
            self.troupe.write(home / program, "#!/bin/sh\n").chmod(0o755)
        for file in [
            *[f"{version}/pip.conf", f"{version}/envs/app/pip.conf", f"{version}/condarc.d/own"],
            *["node/lib/node_modules/npm/npmrc", "tools/.npmrc"],
            "node/lib/node_modules/npm/index.js",  # This file shows that the search works.
        ]:
            self.troupe.write(home / file, "token = dummy")
        folders = [str(home / folder) for folder in [".pyenv/shims", "node/bin", "tools"]]
        self.troupe.env["PATH"] = ":".join([*folders, self.troupe.env["PATH"]])
        self.start_with_model("ok")
        script = f"""try python python -c 'import sys; assert sys.prefix == "{home / version}"'
            try tool tool-7
            try empty cat {home}/tools/.npmrc
            try planting touch {home / version}/planted
            for file in $(grep -rls dummy {home}); do note found "$file"; done"""
        self.assertEqual(self.tried(script), ["python", "tool", "empty"])
        self.assertEqual(self.board.values("found"), [f"{home}/node/lib/node_modules/npm/index.js"])

        settings = home / version / "pip.conf"
        mounts = [*self.troupe.defaults["mounts"], str(settings)]
        self.assertEqual(self.tried(f"try named grep dummy {settings}", mounts=mounts), ["named"])

    def test_a_toolchains_settings_stay_out_when_they_are_saved_anew_during_a_job(self):
        pyenv = self.troupe.home / ".pyenv"
        self.troupe.write(pyenv / "shims/python", "#!/bin/sh\n").chmod(0o755)
        settings = self.troupe.write(pyenv / "versions/3.12/pip.conf", "token = dummy")
        self.troupe.env["PATH"] = f"{pyenv}/shims:{self.troupe.env['PATH']}"
        self.troupe.start_node()
        run = self.troupe.submit(self.job(f"note start; await saved; try read cat {settings}"))
        self.board.await_notes("start")
        self.troupe.write(settings.with_name("saving"), "token = newer").replace(settings)
        self.board.open("saved")
        self.troupe.await_end(run)
        self.assertEqual(self.board.values("failed"), ["read"])

    def test_settings_in_the_systems_folders_are_left_out_too(self):
        prefix = "/usr/local/src"  # The test's own mount namespace has a toolchain there.
        for file in ["bin/cargo", "credentials.toml", "lib/node_modules/npm/npmrc"]:
            self.troupe.write(self.scratch / "prefix" / file, "token = dummy")
        namespaces.bind_read_only(self.scratch / "prefix", prefix)
        self.addCleanup(namespaces.unmount, prefix)
        self.start_with_model("ok")
        self.tried(f'for file in $(grep -rls dummy {prefix}); do note found "$file"; done')
        self.assertEqual(self.board.values("found"), [f"{prefix}/bin/cargo"])


class Network(Confinement):
    def setUp(self):
        super().setUp()
        namespaces.add_loopback_address(PUBLIC)
        with users.original_rights():
            self.site = ScriptedModel("0.0.0.0", 80)
        self.addCleanup(self.site.close)
        hosts = f"127.0.0.1 localhost inside.test\n{PUBLIC} packages.test other.test\n"
        namespaces.bind_read_only(self.troupe.write(self.scratch / "hosts", hosts), "/etc/hosts")
        self.start_with_model("ok")

    def test_by_default_nothing_is_in_reach(self):
        script = f"""try loopback curl -f {self.model.url}
            try host curl -f http://packages.test"""
        self.assertEqual(self.tried(script), [])
        self.assertEqual(self.model.requests + self.site.requests, [])

    def test_etc_is_one_mount_that_follows_the_machine_and_has_nothing_private(self):
        def report(script):
            return self.troupe.run(self.job(f'{{ {script}; }} >"$TROUPE_REPORT_PATH"'))["report"]

        self.assertEqual(report("grep -c ' /etc' /proc/self/mountinfo").strip(), "1")
        (self.scratch / "hosts").write_text("127.0.0.1 localhost later.test\n")
        until(lambda: "later.test" in report("cat /etc/hosts"), "a job to see the change")
        (self.scratch / "hosts").chmod(0o600)
        until(lambda: "hosts" not in report("ls /etc").split(), "the file to be left out")

    def test_only_listed_public_hosts_are_in_reach_and_refusals_are_shown(self):
        script = """try listed curl -f http://packages.test
            try unlisted curl -f http://other.test
            try private curl -f http://inside.test
            try direct curl -f --noproxy '*' http://packages.test"""
        self.assertEqual(self.tried(script, network=["packages.test", "inside.test"]), ["listed"])
        self.assertEqual(len(self.site.requests), 1)
        self.assertIn("other.test", self.record["refusedHosts"])
        shown = self.troupe.call("show", self.record["id"]).stdout
        self.assertRegex(shown, r"network: \[.*other\.test")

    def test_the_command_in_when_has_the_same_hosts(self):
        when = self.board.script("curl -f http://packages.test && ! curl -f http://other.test")
        self.assertEqual(self.tried("", when=when, network=["packages.test"]), [])
        self.assertEqual(len(self.site.requests), 1)

    def test_an_open_network_is_the_hosts(self):
        script = "try host curl -f http://other.test; try model call_model"
        self.assertEqual(self.tried(script, network="open"), ["host", "model"])


class FilesAsUser(AsUser, Files):
    pass


class ToolchainsAsUser(AsUser, Toolchains):
    pass


class NetworkAsUser(AsUser, Network):
    pass


class Unavailable(TroupeTest):
    def test_a_run_is_refused_with_the_fix_and_never_started_without_it(self):
        self.troupe.add_program("bwrap", "echo 'bwrap: No permissions' >&2; exit 1")
        self.troupe.start_node(sandbox="bubblewrap")
        record = self.troupe.run(self.job("note start"))
        self.assert_refused(record, "sandbox-unavailable")
        self.assertRegex(record["message"], "No permissions.*`sandbox: none`")
        self.assertEqual(self.board.runs("start"), [])
