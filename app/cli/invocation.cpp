#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"

namespace troupe::cli {

Result<Project> Invocation::project() const { return as_result(find_project(config_file)); }

Result<Config> Invocation::config() const {
  return as_result(find_project(config_file).and_then(load_config));
}

Result<std::filesystem::path> Invocation::state() const {
  return as_result(find_project(config_file).and_then(find_state));
}

}  // namespace troupe::cli
