#include "config/flow.hpp"
#include "config/run_request.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

class Request : public ScratchProject {
 protected:
  [[nodiscard]] RunSpec spec(const std::string& defaults, const std::string& body) const {
    return value_of(read_run_requests(body, load("defaults: " + defaults))).runs.at(0).spec;
  }
};

TEST_F(Request, ReadsEveryKey) {
  const RunSpec expected{
      .flow = "tidy",
      .task = "Tidy.",
      .folder = root,
      .driver = "not-installed",
      .executable = root / "bin/agent",
      .model = ModelRef{.provider = "router", .name = "lab/m1"},
      .timeout = 2h,
      .silence = 500ms,
      .attempts = 3,
      .retry_delay = 0s,
      .retry_lost = true,
      .env = {{"N", "1.10"}, {"B", "true"}, {"S", SecretRef{.name = "TOKEN"}}},
      .skills_dir = root / "skills",
      .extensions = {root / "x.js"},
      .packages = false,
      .max_turns = 5,
      .max_tokens = 6,
      .max_cost_usd = 0.5,
      .network = {.hosts = {"example.org", "Git:8443"}},
      .mounts = {{.path = "/data"}, {.path = root / "out", .writable = true}},
      .image = "job:1",
      .allow_changes = {"DECISIONS.md"},
      .loop = {"ui-flow"},
      .node = "gpu",
  };
  const auto config = load(R"(providers:
    router: {api: openai-chat, url: "http://router", models: {lab/m1: {input: 1, output: 2}}})");
  const auto* body = R"({
    "kind": "local", "flow": "tidy", "task": "Tidy.", "folder": ".", "driver": "not-installed",
    "executable": "bin/agent", "model": "router/lab/m1", "timeout": "2h", "silence": "500ms",
    "attempts": 3, "retryDelay": "0s", "retryLost": true,
    "env": {"N": 1.10, "B": true, "S": {"env": "TOKEN"}}, "skillsDir": "skills",
    "extensions": ["x.js"], "packages": false, "maxTurns": 5, "maxTokens": 6, "maxCostUsd": 0.5,
    "network": ["example.org", "Git:8443"],
    "mounts": ["/data", {"path": "out", "writable": true}],
    "image": "job:1", "allowChanges": ["DECISIONS.md"], "loop": ["ui-flow"], "node": "gpu"})";
  EXPECT_EQ(value_of(read_run_requests(body, config)).runs.at(0).spec, expected);
}

TEST_F(Request, VariablesMergeByNameAndListsAreReplaced) {
  const auto run = spec("{env: {A: 007, B: no}, extensions: [a], network: [host]}",
                        R"({"env": {"B": ""}, "extensions": [], "network": "open"})");
  EXPECT_EQ(run, (RunSpec{.env = {{"A", "007"}, {"B", ""}}, .network = {.open = true}}));
}

TEST_F(Request, ADefaultExecutableBelongsToTheDefaultDriver) {
  EXPECT_EQ(spec("{driver: pi, executable: my-pi}", R"({"driver": "pi"})").executable, "my-pi");
  EXPECT_FALSE(spec("{driver: pi, executable: my-pi}", R"({"driver": "other"})").executable);
  EXPECT_EQ(spec("{executable: any}", R"({"driver": "other"})").executable, "any");
}

TEST_F(Request, ACommandAndAFlowDisplaceEachOthersDefaults) {
  EXPECT_EQ(spec("{flow: f, task: t}", R"({"command": "go  now"})"),
            RunSpec{.command = *Command::parse("go  now")});
  EXPECT_EQ(spec("{command: go}", R"({"task": "t"})"), RunSpec{.task = "t"});
  EXPECT_EQ(spec("{command: go}", R"({"flow": null})").command->text(), "go");
}

TEST_F(Request, ProviderAndModelCombine) {
  const auto model = [&](const std::string& defaults, const std::string& body) {
    const auto found = spec(defaults, body).model;
    return found ? found->provider + '|' + found->name : "none";
  };
  EXPECT_EQ(model("{}", R"({"provider": "p", "model": "lab/m"})"), "p|lab/m");
  EXPECT_EQ(model("{provider: p}", R"({"model": "m"})"), "p|m");
  EXPECT_EQ(model("{provider: p}", R"({"model": "q/m"})"), "q|m");
  EXPECT_EQ(model("{model: p/m}", R"({"provider": "q"})"), "q|m");
  EXPECT_EQ(model("{model: p/m}", R"({"model": "n"})"), "|n");
  EXPECT_EQ(model("{model: p/m}", R"({"model": ""})"), "none");
}

TEST_F(Request, AListKeepsItsOrderAndATriggerLendsItsRun) {
  const auto config = load(
      "triggers: [{on: {type: cron, id: n, pattern: '@daily'}, run: {driver: pi, command: c}}]");
  const auto requests =
      value_of(read_run_requests(R"([{}, {"trigger": "n", "key": "k"}])", config));
  EXPECT_TRUE(requests.is_list);
  EXPECT_EQ(requests.runs.at(1).spec, config.triggers.at(0).run);
  EXPECT_EQ(requests.runs.at(1).trigger, "n");
  EXPECT_EQ(requests.runs.at(1).key, "k");
}

TEST_F(Request, RefusesWrongBodies) {
  const auto config = load("");
  std::string flood = "[{}";
  for (int i = 1; i < 10'000; ++i) {
    flood += ",{}";
  }
  EXPECT_EQ(value_of(read_run_requests(flood + "]", config)).runs.size(), 10'000);
  expect_each(
      {
          {flood + ",{}]", "more than 10,000 runs"},
          {"", "invalid JSON"},
          {"task: yaml", "invalid JSON"},
          {"null", "send an object"},
          {"[{}, 1]", "[1] must be a mapping"},
          {R"({"tsak": "t"})", R"(did you mean "task"?)"},
          {R"({"kind": "github"})", "use local"},
          {R"({"command": "c", "flow": "f"})", "flow cannot be set beside command"},
          {R"({"command": "c", "task": "t"})", "task cannot be set beside command"},
          {R"({"command": "/c"})", R"(command starts with "/")"},
          {R"({"command": 42})", "command must be text"},
          {R"({"flow": "../f"})", "a name has 1 to 64"},
          {R"({"folder": "absent"})", "must be a folder that exists"},
          {R"({"env": {"PF_RUN_ID": "x"}})", "env.PF_RUN_ID is a reserved variable"},
          {R"({"env": {"A=B": "x"}})", "is not a variable name"},
          {R"({"provider": "p"})", "set model as well"},
          {R"({"model": "p/"})", "MODEL or PROVIDER/MODEL"},
          {R"({"timeout": "0s"})", "must be from 1ms"},
          {R"({"resume": true})", "only to a rule for a forge"},
          {R"({"trigger": "absent"})", "is not a cron rule"},
          {R"({"trigger": "n", "task": "t"})", "task cannot be set beside trigger"},
      },
      [&](const auto& body) { return problems_of(read_run_requests(body, config)); });
}

class Flows : public ScratchProject {
 protected:
  // Returns the body, or the reason and message of the refusal.
  [[nodiscard]] std::string find(const std::string& name) const {
    const auto flow = find_flow(name, root, root / "extra");
    return flow ? flow->body
                : std::string(name_of(flow.error().reason)) + ' ' + flow.error().message;
  }

  [[nodiscard]] std::string read(const std::string& text) const {
    write("extra/f/SKILL.md", text);
    return find("f");
  }
};

TEST_F(Flows, TheWorkspaceComesBeforeTheSkillsFolder) {
  for (const std::string folder : {"extra", ".claude/skills", ".agents/skills", ".pi/skills"}) {
    write(folder + "/f/SKILL.md", folder);
    EXPECT_EQ(find("f"), folder);
  }
  EXPECT_EQ(find_flow("f", root, {})->folder, root / ".pi/skills/f");
  expect_part(find("other"), "flow-not-found");
  expect_part(find("../extra/f"), "flow-not-found");
}

TEST_F(Flows, TheBodyIsWhatFollowsTheFrontMatter) {
  EXPECT_EQ(read("\ufeff---\r\nname: f\r\n--- \r\n\r\n  Größe\r\n---\r\nb\r\n \r\n"),
            "  Größe\n---\nb");
  EXPECT_EQ(read("No front matter.\n"), "No front matter.");
  EXPECT_EQ(read("---\n---"), "");
}

TEST_F(Flows, OneThatCannotBeReadIsInvalid) {
  expect_part(read("---\nname: f\nbody"), "SKILL.md:1: the front matter has no closing");
  expect_part(read("caf\xe9"), "flow-invalid");
  expect_part(read(std::string((4 << 20) + 1, 'x')), "flow-invalid");
  std::filesystem::create_directories(root / "extra/folder/SKILL.md");
  expect_part(find("folder"), "flow-invalid");
}

}  // namespace
}  // namespace troupe
