"""In an image, a job passes the tests that it passes under bubblewrap.

Each group runs either as root or without. Under --all, some run the other way too.
"""

from agents import test_agents, test_mcp_servers
from execs import test_exec_attempts
from harness.agents import PI, for_each_agent
from harness.case import AsUser
from harness.images import AgentInImage, InImage
from node import test_chaos, test_restart
from runs import test_stopping, test_verdicts, test_when
from sandbox import test_sandbox
from workspaces import test_workspace


class Files(InImage, test_sandbox.Files):
    def test_it_runs_as_the_operator_with_no_privilege(self):
        """The operator is called 0 there."""
        self.start_with_model("ok")
        self.tried('note user "$(id -u) $(grep CapBnd /proc/self/status)"; touch "$board/made"')
        self.assertEqual(self.board.values("user"), [f"0 CapBnd:\t{0:016}"])
        self.assertEqual((self.board.folder / "made").owner(), self.board.folder.owner())

    def test_a_toolchain_on_path_is_there_without_its_credentials(self):
        """The image's toolchains are there, and the host's are not."""
        self.troupe.add_program("cargo", ":")
        self.start_with_model("ok")
        script = "try theirs git --version; try path cargo; try system /usr/bin/bwrap --version"
        self.assertEqual(self.tried(script), ["theirs"])


class Network(InImage, AsUser, test_sandbox.Network):
    test_etc_is_one_mount_that_follows_the_machine_and_has_nothing_private = None


class ExitedByItself(InImage, AsUser, test_verdicts.ExitedByItself):
    pass


class Lost(InImage, test_verdicts.Lost):
    pass


class Detached(InImage, test_verdicts.Detached):
    pass


class When(InImage, test_when.When):
    pass


class Limits(InImage, test_stopping.Limits):
    pass


class Cancel(InImage, AsUser, test_stopping.Cancel):
    pass


class Restart(InImage, AsUser, test_restart.Restart):
    pass


class Applying(InImage, AsUser, test_workspace.Applying):
    pass


class Execs(InImage, test_exec_attempts.Generations):
    pass


class ExecRules(InImage, AsUser, test_exec_attempts.Rules):
    # Podman's system call filter is not passed on to an exec. The C library's own two signals
    # cannot be reset, and differ too.
    VIEW = test_exec_attempts.Rules.VIEW.replace("Seccomp|SigIgn|", "")


class ByHand(InImage, test_workspace.ByHand):
    long = True


class ApplyingACopy(InImage, test_workspace.WithoutOverlays, test_workspace.Applying):
    long = True


class Chaos(InImage, test_chaos.Chaos):
    long = True

    def tearDown(self):
        """As docs/images.md says, a killed keeper can leave a container that never started."""
        unstarted = self.podman.call("ps", "--all", "--quiet", "--filter=status=created").split()
        if unstarted:
            self.podman.call("rm", *unstarted)
        super().tearDown()


class Agents(AgentInImage):
    ordinary_user = True

    @property
    def long(self):
        return self.agent != PI


class LongAgents(AgentInImage):
    long = True


for_each_agent(Agents, module=__name__)(test_agents.Conduct)
for_each_agent(LongAgents, module=__name__)(test_agents.Faults)
for_each_agent(Agents, module=__name__)(test_mcp_servers.Tools)


class FilesAsUser(AsUser, Files):
    long = True


class LostAsUser(AsUser, Lost):
    long = True


class ExecsAsUser(AsUser, Execs):
    long = True


class ExecRulesAsRoot(ExecRules):
    ordinary_user, long = False, True


class ApplyingAsRoot(Applying):
    ordinary_user, long = False, True
