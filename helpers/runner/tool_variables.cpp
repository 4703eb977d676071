#include "helpers/runner/tool_variables.hpp"

#include <algorithm>
#include <string>

#include "drivers/keeper/runner_orders.hpp"
#include "drivers/posix/environment.hpp"

namespace troupe {
namespace {

auto find_variable(Program& worker, const std::string& name) {
  return std::ranges::find_if(worker.env,
                              [&](const auto& each) { return each.starts_with(name + '='); });
}

void prepend_options(Program& worker, const std::string& name, const std::string& options) {
  if (const auto variable = find_variable(worker, name); variable != worker.env.end()) {
    variable->insert(name.size() + 1, options + ' ');
  } else {
    worker.env.push_back(name + '=' + options);
  }
}

// The JVM splits its options at blanks. It knows both kinds of quotes, but no escapes.
std::string quoted_for_java(const std::string& text) {
  if (text.find_first_of(" \t\n'\"") == std::string::npos) {
    return text;
  }
  std::string quoted = "'";
  for (const char letter : text) {
    quoted += letter == '\'' ? std::string("'\"'\"'") : std::string(1, letter);
  }
  return quoted + '\'';
}

}  // namespace

void point_java_at_home(Program& worker) {
  if (const auto home = env_value("HOME")) {
    prepend_options(worker, "JAVA_TOOL_OPTIONS", "-Duser.home=" + quoted_for_java(*home));
  }
}

void keep_gradle_from_lingering(Program& worker) {
  prepend_options(worker, "JAVA_TOOL_OPTIONS", "-Dorg.gradle.daemon=false");
}

// Java leaves out the loopback by itself. Maven 3.9 and 4 heed its properties only when told to.
void point_tools_at_proxy(Program& worker, std::uint16_t port) {
  const auto number = std::to_string(port);
  prepend_options(worker, "JAVA_TOOL_OPTIONS",
                  "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=" + number +
                      " -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=" + number +
                      " -Daether.connector.http.useSystemProperties=true"
                      " -Daether.transport.apache.useSystemProperties=true");
  prepend_options(worker, "NODE_OPTIONS", "--require=/job/" + std::string(node_preload_name));
  if (find_variable(worker, "NODE_USE_ENV_PROXY") == worker.env.end()) {
    worker.env.emplace_back("NODE_USE_ENV_PROXY=1");
  }
}

}  // namespace troupe
