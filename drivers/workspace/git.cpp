#include "drivers/workspace/git.hpp"

#include <climits>

#include <fmt/format.h>

#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

// Where a file of one line points, or else `otherwise`. Empty if that does not exist.
fs::path follow(const fs::path& file, std::string_view label, const fs::path& otherwise) {
  auto line = read_regular_file(file, PATH_MAX).value_or("");
  line.erase(line.find_last_not_of("\r\n") + 1);
  const bool points = line.size() > label.size() && line.starts_with(label);
  std::error_code missing;
  return fs::canonical(points ? file.parent_path() / line.substr(label.size()) : otherwise,
                       missing);
}

}  // namespace

std::optional<Repository> repository_at(const fs::path& top) {
  const auto git_dir = follow(top / ".git", "gitdir: ", top / ".git");
  if (git_dir.empty() || look_at(git_dir / "HEAD").kind == Kind::absent) {
    return std::nullopt;
  }
  const auto common_dir = follow(git_dir / "commondir", "", git_dir);
  if (common_dir.empty() || look_at(common_dir / "objects").kind == Kind::absent) {
    return std::nullopt;
  }
  return Repository{top, git_dir, common_dir};
}

Program git_command(const fs::path& git, const Repository& repository,
                    const std::vector<std::string>& arguments) {
  Program program{
      .argv = {git},
      .env = {"GIT_DIR=" + repository.git_dir.string(), "GIT_WORK_TREE=" + repository.top.string(),
              "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0"},
      .cwd = repository.top};
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false",
        "core.fsync=all", "core.filesRefLockTimeout=5000"}) {
    program.argv.insert(program.argv.end(), {"-c", setting});
  }
  program.argv.insert(program.argv.end(), arguments.begin(), arguments.end());
  // These lead to the user's own ignore rules.
  for (const std::string name : {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"}) {
    if (const auto value = env_value(name)) {
      program.env.push_back(name + '=' + *value);
    }
  }
  return program;
}

Result<std::string> output_of(const Program& program, std::string_view input) {
  auto ran = capture(program, git_patience, input, 1UL << 30);
  if (!ran) {
    return failure_of(ran);
  }
  if (ran->exit_code > 1) {
    return fail(Fault::conflict,
                fmt::format("git failed in {}: {}", program.cwd.string(), ran->errors));
  }
  return std::move(ran->output);
}

bool is_object_id(const std::string& text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::string ignore_rule_for(const std::string& path) {
  std::string rule = "/";
  for (const char c : path) {
    rule += std::string_view("*?[\\ ").find(c) == std::string_view::npos ? "" : "\\";
    rule += c == '\n' || c == '\r' ? '?' : c;
  }
  return rule + '\n';
}

}  // namespace troupe::layers
