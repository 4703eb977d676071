from harness.agents import PI, AgentTest


class PiTest(AgentTest):
    agent = PI
    pi = AgentTest.run_keys
