"""Tests the machine's usual tools in a job, against servers in the test's own network."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import namespaces
from harness.advice import advised
from harness.agents import PI
from harness.case import AsUser, Sandboxed, attempt_file
from harness.images import InImage
from harness.model import ModelTest
from harness.package_site import COORDINATES, PackageSite, make_certificate

MANUAL = (Path(__file__).parents[3] / "docs/tools.md").read_text()
PRIVATE = "10.1.2.3"
FETCH = """fetch(process.argv[1]).then((reply) => reply.text())
    .then((text) => process.exit(text.includes("answer") ? 0 : 1))"""
JAVA = """public class Main {
    public static void main(String[] urls) throws Exception {
        var home = java.nio.file.Path.of(System.getProperty("user.home"));
        java.nio.file.Files.writeString(home.resolve("from-java"), System.getProperty("own", ""));
        for (var url : urls) new java.net.URL(url).openStream().close();
    }
}"""
POM = f"""<project><modelVersion>4.0.0</modelVersion><artifactId>child</artifactId>
    <parent>{COORDINATES}<relativePath/></parent>
    <repositories><repository><id>central</id><url>URL</url></repository></repositories>
</project>"""
GRADLE = """repositories { maven { url = 'URL'; allowInsecureProtocol = true } }
configurations { wanted }
dependencies { wanted 'test:greeting:1@pom' }
assert configurations.wanted.singleFile.text.contains('greeting')
"""


class ToolTest(Sandboxed, ModelTest):
    def need(self, *programs):
        for program in programs:
            if not shutil.which(program, path=self.troupe.env["PATH"]):
                self.skipTest(f"{program} is not installed; scripts/test does that")

    def put_on_path(self, installation):
        if not installation:
            self.skipTest("the tool is not installed; scripts/test does that, given micromamba")
        self.show_folder(installation, at=self.scratch / "tool")
        self.troupe.env["PATH"] = f"{self.scratch}/tool/bin:{self.troupe.env['PATH']}"

    def succeed(self, script, **keys):
        """Runs a script in the project root, of which every command must succeed."""
        if not self.troupe.node:
            self.start_with_model("ok")
        job = self.caller(f"set -e\n{script}", folder=".", attempts=1, **keys)
        return self.troupe.await_completion(self.troupe.submit(job))


class RegistryTest(ToolTest):
    """Has one registry with TLS on a private address, and one on the machine's loopback."""

    def setUp(self):
        super().setUp()
        namespaces.add_loopback_address(PRIVATE)
        hosts = f"127.0.0.1 localhost\n{PRIVATE} registry.test\n"
        namespaces.bind_read_only(self.troupe.write(self.scratch / "hosts", hosts), "/etc/hosts")
        self.certificate = make_certificate(self.board.folder / "site.pem", "registry.test")
        self.sites = [PackageSite((PRIVATE, 0), self.certificate), PackageSite(("127.0.0.1", 0))]
        self.sites.append(PackageSite((PRIVATE, 0)))
        names = ["registry.test", "127.0.0.1", "registry.test"]
        entries = [
            f"{name}:{site.server_port}" for name, site in zip(names, self.sites, strict=True)
        ]
        self.urls = [
            f"{site.scheme}://{entry}" for entry, site in zip(entries, self.sites, strict=True)
        ]
        self.troupe.defaults["network"] = [{"host": entry, "private": True} for entry in entries]

    def for_each_url(self, script, path, **keys):
        """Runs the script with each registry in $url. Each must have been asked for the path."""
        record = self.succeed(f"for url in {' '.join(self.urls)}; do\n{script}\ndone", **keys)
        for site in self.sites:
            self.assertIn(path, site.paths)
        return record

    def java_trust(self):
        """Returns the job's own options, with which Java trusts the certificate."""
        store = self.board.folder / "trusted"
        command = ["keytool", "-importcert", "-noprompt", "-file", self.certificate]
        command += ["-keystore", store, "-storepass", "dummy-password"]
        subprocess.run(command, check=True, capture_output=True)
        return (
            f"-Djavax.net.ssl.trustStore={store} -Djavax.net.ssl.trustStorePassword=dummy-password"
        )

    def build_with_maven(self):
        self.need("mvn")
        self.troupe.write("pom.in", POM)
        script = """sed "s,URL,$url," pom.in >/tmp/pom.xml
            mvn -B -f /tmp/pom.xml validate >&2
            rm -r "$HOME/.m2/repository/test/greeting" """
        env = {"JAVA_TOOL_OPTIONS": self.java_trust()}
        self.for_each_url(script, "/test/greeting/1/greeting-1.pom", env=env)

    def fetch_with_node(self):
        script = f"""node -e '{FETCH}' "$url" """
        env = {"NODE_EXTRA_CA_CERTS": str(self.certificate)}
        record = self.for_each_url(script, "/", env=env)
        self.assertNotIn("UNDICI", attempt_file(record, "stderr.log").read_text())
        record = self.succeed(f"if node -e '{FETCH}' https://other.test; then exit 1; fi")
        self.assert_has(record, refusedHosts=["other.test"])


class Registries(RegistryTest):
    def test_npm_and_the_fetch_of_a_recent_node(self):
        self.put_on_path(PI.folder and (PI.folder / "node").resolve().parents[1])
        self.fetch_with_node()
        script = """cd "$(mktemp -d)"
            npm install --no-audit --no-update-notifier --registry "$url" --cache cache greeting
            test -f node_modules/greeting/package.json"""
        env = {"NODE_EXTRA_CA_CERTS": str(self.certificate)}
        self.for_each_url(script, "/greeting.tgz", env=env)

    def test_the_fetch_of_the_systems_node(self):
        self.need("node")
        self.fetch_with_node()

    def test_pip(self):
        self.need("pip")
        script = f"""pip install --disable-pip-version-check --target "$(mktemp -d)" greeting \\
            --index-url "$url/simple" --cert {self.certificate} \\
            --trusted-host registry.test:{self.sites[2].server_port}"""
        self.for_each_url(script, "/greeting-1-py3-none-any.whl")

    def test_java_keeps_the_jobs_own_options(self):
        self.need("javac")
        self.troupe.write("Main.java", JAVA)
        script = f'java Main.java {" ".join(self.urls)}; note own "$(cat "$HOME/from-java")"'
        self.succeed(script, env={"JAVA_TOOL_OPTIONS": f"{self.java_trust()} -Down=kept"})
        self.assertEqual(self.board.values("own"), ["kept"])
        self.assertEqual([site.paths for site in self.sites], [["/"]] * 3)

    def test_debians_maven(self):
        self.build_with_maven()


class RecentJavaTools(RegistryTest):
    long = True

    def install(self, variable):
        folder = os.environ.get(variable)
        self.put_on_path(folder and Path(folder).parent)

    def test_maven(self):
        self.install("TROUPE_TEST_MAVEN")
        self.build_with_maven()

    def test_gradle(self):
        self.install("TROUPE_TEST_GRADLE")
        self.troupe.write("build.in", GRADLE)
        script = """mkdir -p /tmp/project; sed "s,URL,$url," build.in >/tmp/project/build.gradle
            gradle -p /tmp/project help >&2"""
        env = {"JAVA_TOOL_OPTIONS": self.java_trust()}
        self.for_each_url(script, "/test/greeting/1/greeting-1.pom", env=env)


class Programs(ToolTest):
    def test_javas_home_is_the_jobs_even_without_a_gateway(self):
        self.need("javac")
        self.troupe.write("Main.java", JAVA)
        self.troupe.start_node()
        script = 'mkdir -p "$HOME"; java Main.java; test -f "$HOME/from-java"'
        for env in [{}, {"HOME": '/tmp/it\'s a "home"'}]:
            self.troupe.await_completion(self.troupe.submit(self.job(script, folder=".", env=env)))

    def test_maven_and_chromium_start_without_their_settings(self):
        self.need("mvn", "chromium")
        self.succeed("""mvn -v; chromium --version
            test ! -e /etc/maven/settings.xml; test ! -e /etc/chromium.d/apikeys""")

    def test_chromium_loads_a_page_from_the_jobs_own_server(self):
        self.need("chromium")
        self.troupe.write("index.html", "<p id=a></p><script>a.innerText = 6 * 7</script>")
        listed = f"127.0.0.1:{PackageSite(('127.0.0.1', 0)).server_port}"
        script = f"""python3 -m http.server --bind 127.0.0.1 8000 & server=$!
            until curl -fs http://localhost:8000; do sleep 0.1; done
            for host in localhost:8000 {listed}; do
              chromium --headless --no-sandbox --dump-dom http://$host | grep '>42</p>'
            done
            kill $server"""
        self.succeed(script, network=[listed])

    def test_postgres_starts_with_the_documented_lines(self):
        (lines,) = (block for block in MANUAL.split("```")[1::2] if "initdb" in block)
        self.need("pg_config")
        self.succeed(f"""{lines.removeprefix("sh")}
            note answer "$(psql -h localhost -U postgres -Atc 'SELECT 6 * 7')"
            unshare --user "$bin/pg_ctl" -D /tmp/db stop""")
        self.assertEqual(self.board.values("answer"), ["42"])


class ProgramsAsUser(AsUser, Programs):
    pass


class JavaInImage(InImage, ToolTest):
    def test_the_images_own_options_stay_behind_troupes(self):
        self.podman.build("java", "FROM tools", "ENV JAVA_TOOL_OPTIONS=-Down=kept")
        script = 'note home "$HOME"; note java "$JAVA_TOOL_OPTIONS"; test -s "${NODE_OPTIONS#*=}"'
        self.succeed(script, image="java")
        (home,), (options,) = self.board.values("home"), self.board.values("java")
        self.assertRegex(options, rf"-Dhttps.proxyPort=\d+ .*-Duser.home={home} -Down=kept$")


class Homes(ToolTest):
    def install_python(self, prefix):
        """Makes a program that needs its installation, and links the workspace's .venv to it."""
        script = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/os.py"\n'
        self.troupe.write(prefix / "bin/python3", script).chmod(0o755)
        self.troupe.write(prefix / "lib/os.py", "")
        (self.troupe.folder(".venv/bin") / "python").symlink_to(prefix / "bin/python3")

    def test_known_homes_are_shown_without_the_secrets_in_and_beside_them(self):
        home = self.troupe.home
        self.install_python(home / ".local/share/uv/python/cpython-3.13")
        for file in [
            *[".local/share/uv/credentials/all.toml", ".local/share/uv/python/cpython-3.13/.netrc"],
            *[".sdkman/candidates/maven/3.9/conf/settings.xml", ".sdkman/etc/config"],
            *[".nvm/versions/node/v22/etc/npmrc", ".cache/ms-playwright/mcp-chrome/Cookies"],
            ".cache/ms-playwright/chromium-1200/chrome",  # This file shows that the search works.
        ]:
            self.troupe.write(home / file, "token = dummy")
        record = self.succeed(f""".venv/bin/python
            test -d {home}/.sdkman/candidates/maven/3.9/conf -a -d {home}/.nvm/versions/node/v22
            test -f "$HOME/.cache/ms-playwright/chromium-1200/chrome"
            mkdir "$HOME/.cache/ms-playwright/chromium-1300"
            for file in $(grep -rls dummy {home}); do note found "$file"; done""")
        self.assert_has(record, message=None)
        browser = f"{home}/.cache/ms-playwright/chromium-1200/chrome"
        self.assertEqual(self.board.values("found"), [browser])

    def test_a_link_decides_no_mount_and_the_run_names_the_line_that_does(self):
        self.install_python(self.scratch / "python-3.13")
        self.troupe.write(self.troupe.home / ".aws/credentials", "dummy")
        (self.troupe.root / "keys").symlink_to(self.troupe.home / ".aws")
        self.troupe.env["PATH"] += f":{self.troupe.root}/.venv/bin"
        self.troupe.start_node()
        script = 'cp /job/workspace.md "$board/notes"; .venv/bin/python'
        record = self.troupe.run(self.job(script, folder=".", attempts=1))
        self.assert_has(record, state="failed", exitCode=127)
        self.assertIn('".venv/bin/python" links to', record["message"])
        self.assertNotIn(".aws", record["message"])
        mounts = advised("mounts", record["message"])
        self.assertEqual(advised("mounts", (self.board.folder / "notes").read_text()), mounts)
        record = self.troupe.run(self.job(script, folder=".", mounts=mounts))
        self.assert_has(record, state="completed", message=None)


class HomesAsUser(AsUser, Homes):
    pass
