#include "config/run_request.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

class McpConfig : public ScratchProject {
 protected:
  [[nodiscard]] Loaded<RunRequests> read(const std::string& body) const {
    return read_run_requests(body, load(R"(defaults:
      driver: pi
      args: [--thinking, high]
      mcp:
        files: {command: bin/files, args: [--port, 1], env: {KEY: {file: files.key}}}
        docs: {url: "https://docs.example/mcp/", headers: {X-Key: {command: [token]}}})"));
  }

  [[nodiscard]] RunSpec spec(const std::string& body) const {
    return value_of(read(body)).runs.at(0).spec;
  }
};

TEST_F(McpConfig, ReadsBothKindsOfServer) {
  const SecretRef file{.source = SecretRef::Source::file, .name = root / "files.key"};
  const SecretRef command{.source = SecretRef::Source::command, .name = "token", .cwd = root};
  const std::map<std::string, McpServer> expected{
      {"files", {.command = root / "bin/files", .args = {"--port", "1"}, .env = {{"KEY", file}}}},
      {"docs", {.url = "https://docs.example/mcp/", .headers = {{"x-key", command}}}}};
  EXPECT_EQ(spec("{}").mcp, expected);
}

TEST_F(McpConfig, ARunAddsReplacesAndRemovesWholeServers) {
  const auto run = spec(R"({"mcp": {"files": false, "docs": {"url": "http://other"},
                                    "new": {"command": "x", "startTimeout": "5s"}}})");
  const std::map<std::string, McpServer> expected{{"docs", {.url = "http://other"}},
                                                  {"new", {.command = "x", .start_timeout = 5s}}};
  EXPECT_EQ(run.mcp, expected);
}

TEST_F(McpConfig, TheDefaultArgumentsBelongToTheDefaultDriver) {
  using Words = std::vector<std::string>;
  EXPECT_EQ(spec("{}").args, (Words{"--thinking", "high"}));
  EXPECT_EQ(spec(R"({"args": ["-x"]})").args, Words{"-x"});
  EXPECT_EQ(spec(R"({"driver": "codex"})").args, Words{});
}

TEST_F(McpConfig, ItsSecretsAndProgramsAreTheNodes) {
  const auto config = load(R"(defaults: {mcp: {
    a: {command: bin/a, env: {KEY: {file: a.key}}},
    b: {url: "http://b", headers: {Key: {file: b.key}}}}})");
  EXPECT_EQ(config.secret_files, (std::set{root / "a.key", root / "b.key"}));
  EXPECT_TRUE(config.named_paths.contains(root / "bin/a"));
}

TEST_F(McpConfig, RefusesWrongServers) {
  expect_each(
      {
          {R"({"a": {}})", "mcp.a.command is missing; give the server a command or a url"},
          {R"({"a": null})", "write false to remove it"},
          {R"({"a": "npx"})", "mcp.a must be a mapping"},
          {R"({"a.b": {"command": "x"}})", "is not a server's name"},
          {R"({"a-b": {"command": "x"}, "a_b": {"command": "x"}})", "would get the same names"},
          {R"({"a": {"command": "npx server"}})", "put its arguments in `args`"},
          {R"({"a": {"command": "x", "args": "-y"}})", "args must be a list"},
          {R"({"a": {"command": "x", "url": "http://a"}})", "command cannot be set beside url"},
          {R"({"a": {"command": "x", "headers": {"A": "b"}}})", "only to a server with a url"},
          {R"({"a": {"url": "ws://a"}})", "starts with http:// or https://"},
          {R"({"a": {"url": "http://a", "headers": {"Host": "b"}}})", "the gateway sets itself"},
          {R"({"a": {"url": "http://a", "headers": {"Key": {"command": ["id"]}}}})",
           "mcp.a.headers.key has a command that the config does not name"},
          {R"({"a": {"command": "x", "env": {"KEY": {"command": ["id"]}}}})",
           "mcp.a.env.KEY has a command that the config does not name"},
          {R"({"a": {"command": "x"}}, "driver": "generic-shell")", "mcp is for agents"},
      },
      [this](const std::string& mcp) { return problems_of(read(R"({"mcp": )" + mcp + '}')); });
}

}  // namespace
}  // namespace troupe
