#include "config/placeholders.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

std::string manifest_text(const std::string& id, const std::string& rest) {
  return "schema_version: 1\nid: " + id + "\ntitle: T\nkind: shell\n" + rest;
}

Loaded<Manifest> with_command(const std::string& rest) {
  return parse_manifest(manifest_text("d", "command: {executable: x}\n" + rest), "d.yaml");
}

TEST(Placeholders, AreReplacedInOnePass) {
  const PlaceholderValues values{{Placeholder::run_id, "{task_id}"}, {Placeholder::attempt, "2"}};
  EXPECT_EQ(substitute("{run_id}/{attempt}{attempt}", values).value(), "{task_id}/22");
  EXPECT_EQ(substitute(R"({"n": {attempt}} {} a{3} {)", values).value(), R"({"n": 2} {} a{3} {)");
  EXPECT_EQ(substitute("{executable}", values).error(), "executable");
}

TEST(Manifests, ReadTheCommandAndItsSurroundings) {
  const auto manifest = value_of(parse_manifest(manifest_text("d", R"(
command: {executable: bin/w, args: [-n, 010, "", "{run_id}"], model_args: []}
working_directory: "{agent_run_dir}"
environment: {inherit: false, variables: {OUT: "{outbox_dir}"}}
io: {stdin: prompt, stdout: "runs/{run_id}/out.txt"}
)"),
                                                "d.yaml"));
  EXPECT_EQ(manifest.args, (Texts{"-n", "010", "", "{run_id}"}));
  EXPECT_TRUE(manifest.model_args.empty());
  EXPECT_EQ(manifest.working_directory, "{agent_run_dir}");
  EXPECT_FALSE(manifest.inherit_environment);
  EXPECT_EQ(manifest.variables.at("OUT"), "{outbox_dir}");
  EXPECT_TRUE(manifest.prompt_on_stdin);
  EXPECT_EQ(manifest.stdout_name, "out.txt");
}

TEST(Manifests, LimitsFollowTheKindOfWorkerUnlessSet) {
  EXPECT_FALSE(value_of(with_command("")).silence);
  EXPECT_EQ(value_of(with_command("heartbeat: {optional: false}")).silence, 60s);
  EXPECT_EQ(value_of(with_command("agent: {protocol: pi}")).silence, 10min);
  const auto set = value_of(with_command("agent: {protocol: pi}\nlimits: {silence_seconds: 5}"));
  EXPECT_EQ(set.silence, 5s);
  EXPECT_EQ(set.timeout, 30min);
}

TEST(Manifests, RefuseWhatCannotBeEnforced) {
  expect_each(
      {
          {"working_directory: '{project-root}'",
           "d.yaml:6: working_directory holds the unknown placeholder {project-root}; did you mean "
           R"("project_root"?)"},
          {"environment: {variables: {PI_COMMAND: x}}", "PI_COMMAND is a reserved variable"},
          {"security: {allow_shell: true}", "allow_shell cannot be true"},
          {"security: {allow_network: true}", "needs a network_reason"},
          {"io: {stdout: '{run_id}.log'}", "has no placeholder"},
          {"io: {stdout: logs/}", "must end in a file name"},
          {"io: {stdout: a/log, stderr: b/log}", "same file name"},
          {"io: {stdout: stderr.log}", "the attempt folder uses"},
          {"io: {stderr: x/process.json}", "the attempt folder uses"},
          {"io: {stdin: prompt}\nagent: {protocol: pi}", "uses standard input"},
          {"heartbeat: {path: exit.json}", "the attempt folder uses"},
          {"heartbeat: {mode: none, optional: false}", "cannot be false"},
          {"limits: {max_output_bytes: 4095}", "from 4096"},
          {"limits: {timeout_second: 1}", R"(did you mean "timeout_seconds"?)"},
          {"capabilities: [command]", R"(did you mean "commands"?)"},
      },
      [](const auto& rest) { return problems_of(with_command(rest)); });
}

TEST(Manifests, NeedTheirFirstKeys) {
  expect_each(
      {
          {"", "write schema_version"},
          {"schema_version: 2", "only version 1"},
          {"id: d", "title is missing"},
          {manifest_text("d", ""), "command.executable is missing"},
      },
      [](const auto& text) { return problems_of(parse_manifest(text, "d.yaml")); });
}

class Registry : public ScratchProject {
 protected:
  void register_locally(const std::string& entries) const {
    write(".pf/runtime/registries/runtime-drivers.local.yaml", "runtime_drivers: " + entries);
  }

  void add_manifest(const std::string& id, const std::string& executable) const {
    write(".pf/runtime/" + id + ".yaml",
          manifest_text(id, "command: {executable: " + executable + '}'));
  }
};

TEST_F(Registry, EveryBuiltInDriverIsValid) {
  Texts ids;
  for (const auto& [id, driver] : value_of(load_registry(root)).drivers) {
    ids.push_back(value_of(driver.manifest).id);
    EXPECT_EQ(ids.back(), id);
  }
  EXPECT_EQ(ids, (Texts{"claude-code", "codex", "generic-shell", "manual", "pi", "test-echo-worker",
                        "test-shell-agent"}));
  EXPECT_FALSE(value_of(load_driver(root, "manual")).starts_process);
  EXPECT_TRUE(value_of(load_driver(root, "pi")).runs_commands);
}

TEST_F(Registry, TheLocalOneAddsReplacesAndDisables) {
  add_manifest("mine", "a");
  add_manifest("pi", "b");
  register_locally(
      "[{id: mine, path: ../mine.yaml}, {id: pi, path: ../pi.yaml, builtin: true},"
      " {id: manual, status: disabled}]");
  const auto registry = load("").drivers;
  EXPECT_EQ(registry.drivers.at("mine").file, root / ".pf/runtime/mine.yaml");
  EXPECT_FALSE(registry.drivers.at("mine").replaces_builtin);
  EXPECT_TRUE(registry.drivers.at("pi").replaces_builtin);
  EXPECT_EQ(registry.resolve("pi").value()->executable, "b");
  expect_part(problems("defaults: {driver: manual}"), R"(the driver "manual" is disabled)");
}

TEST_F(Registry, ABrokenDriverIsListedButFailsTheConfigUnlessDisabled) {
  add_manifest("broken", "'{nope}'");
  register_locally("[{id: broken, path: ../broken.yaml}]");
  expect_part(value_of(load_registry(root)).resolve("broken").error(), "is broken");
  expect_part(problems(""), "broken.yaml:5: command.executable holds the unknown placeholder");
  register_locally("[{id: broken, path: ../broken.yaml, status: disabled}]");
  EXPECT_EQ(problems(""), "");
}

TEST_F(Registry, RefusesWrongEntries) {
  add_manifest("mine", "a");
  expect_each(
      {
          {"[{id: other, path: ../mine.yaml}]", R"(local.yaml:1: the entry's id is "other")"},
          {"[{id: mine, path: absent.yaml}]", "absent.yaml: cannot read the file"},
          {"[{id: pie, status: disabled}]", "is not built in"},
          {"[{id: pi, status: disable}]", R"(did you mean "disabled"?)"},
          {"[{id: pi}, {id: pi}]", "a duplicate"},
      },
      [&](const auto& entries) {
        register_locally(entries);
        return problems("");
      });
}

TEST_F(Registry, ADriverLoadsByIdOrByPath) {
  add_manifest("mine", "a");
  EXPECT_EQ(value_of(load_driver(root, ".pf/runtime/mine.yaml")).id, "mine");
  EXPECT_EQ(value_of(load_driver("/", root / ".pf/runtime/mine.yaml")).id, "mine");
  expect_part(problems_of(load_driver(root, "mine")), R"(the driver "mine" is unknown)");
}

}  // namespace
}  // namespace troupe
