// This file has the `runtime-driver` commands.

#include "app/cli/output.hpp"
#include "app/cli/text/problems_json.hpp"
#include "app/cli/text/table.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;

Result<fs::path> project_root(const Invocation& call, const ProjectRoot& root) {
  if (root) {
    return fs::canonical(*root);
  }
  return call.project().map([](const Project& project) { return project.root; });
}

View seconds_view(const std::optional<Duration>& limit) {
  return limit ? View(*limit / std::chrono::seconds(1)) : View();
}

const char* kind_of(const Manifest& manifest) {
  return manifest.starts_process ? "shell" : "manual";
}

View entry_view(const std::string& id, const RegisteredDriver& driver) {
  const auto& manifest = driver.manifest;
  const char* usability = manifest ? "available" : "invalid";
  return {{"id", id},
          {"status", driver.disabled ? "disabled" : usability},
          {"kind", manifest ? kind_of(*manifest) : ""},
          {"title", manifest ? manifest->title : ""},
          {"source", driver.file ? driver.file->string() : "built-in"},
          {"builtin", !driver.file},
          {"replacesBuiltin", driver.replaces_builtin}};
}

// The view has the manifest's own keys, with the defaults filled in.
View manifest_view(const Manifest& manifest) {
  return {{"id", manifest.id},
          {"title", manifest.title},
          {"kind", kind_of(manifest)},
          {"command",
           {{"executable", manifest.executable},
            {"args", manifest.args},
            {"model_args", manifest.model_args}}},
          {"working_directory", manifest.working_directory},
          {"environment",
           {{"inherit", manifest.inherit_environment}, {"variables", manifest.variables}}},
          {"limits",
           {{"timeout_seconds", seconds_view(manifest.timeout)},
            {"silence_seconds", seconds_view(manifest.silence)},
            {"max_retries", manifest.max_retries},
            {"max_output_bytes", manifest.max_output_bytes}}},
          {"security",
           {{"allow_network", manifest.allow_network},
            {"require_explicit_executable", manifest.require_explicit_executable}}},
          {"behavior", {{"detached", manifest.detached}}},
          {"agent", {{"protocol", manifest.protocol ? View(manifest.protocol->name) : View()}}},
          {"capabilities", manifest.runs_commands ? View{"commands"} : View::array()},
          {"text", manifest.source}};
}

}  // namespace

Outcome list_drivers(const Invocation& call, const ProjectRoot& root) {
  const auto registry = project_root(call, root).and_then([](const fs::path& folder) {
    return as_result(load_registry(folder));
  });
  if (!registry) {
    return failure_of(registry);
  }
  View list = View::array();
  Table table{{"ID", "STATUS", "KIND", "TITLE", "SOURCE"}};
  for (const auto& [id, driver] : registry->drivers) {
    const auto& view = list.emplace_back(entry_view(id, driver));
    table.push_back(
        {id, view.value("status", ""), view.value("kind", ""), view.value("title", ""),
         view.value("source", "") + (driver.replaces_builtin ? " (replaces the built-in)" : "")});
  }
  return present(call, list, render(table));
}

Outcome validate_driver(const Invocation& call, const ProjectRoot& root, const std::string& id) {
  return project_root(call, root).map([&](const fs::path& folder) {
    const auto manifest = load_driver(folder, id);
    return manifest ? present(call, validity_view({}), manifest->id + " is valid")
                    : present_problems(call, manifest.error());
  });
}

Outcome describe_driver(const Invocation& call, const ProjectRoot& root, const std::string& id) {
  return project_root(call, root)
      .and_then([&](const fs::path& folder) { return as_result(load_driver(folder, id)); })
      .map(
          [&](const Manifest& found) { return present(call, manifest_view(found), found.source); });
}

}  // namespace troupe::cli
