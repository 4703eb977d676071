#include "drivers/workspace/git_trace.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr const char* log_name = "trace2.log";
constexpr std::size_t max_log = 64UL << 20;

constexpr auto overwriting_commands = std::to_array<std::string_view>(
    {"am", "apply", "archive", "checkout", "checkout-index", "cherry-pick", "clean", "merge",
     "merge-file", "merge-recursive", "read-tree", "rebase", "reset", "restore", "revert", "rm",
     "sparse-checkout", "stash", "switch"});

// `arguments` are those after the command's name.
bool overwrites(const std::string& command, std::vector<std::string> arguments) {
  std::erase_if(arguments, [](const auto& word) { return word == "-q" || word == "--quiet"; });
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::find_first_of(arguments, words) != arguments.end();
  };
  if (command == "show" ||
      command == "cat-file") {  // The output of REVISION:PATH may go to a file.
    return std::ranges::any_of(arguments,
                               [](const auto& word) {
                                 return word.find(':') != std::string::npos &&
                                        word.find('%') == std::string::npos;
                               }) ||
           has({"-p", "blob"});
  }
  if (command == "checkout" || command == "switch") {
    return arguments.size() != 2 || !has({"-b", "-qb", "-c", "-qc"});
  }
  if (command == "reset") {
    return std::ranges::any_of(arguments, [](const auto& word) {
      return word.starts_with("--") && word != "--" && word != "--soft" && word != "--mixed";
    });
  }
  if (command == "stash") {
    return arguments.empty() || (arguments.front() != "list" && arguments.front() != "show");
  }
  return std::ranges::count(overwriting_commands, command) > 0 &&
         !(command == "rm" && has({"--cached"}));
}

}  // namespace

Result<Done> start_git_trace(const Origin& origin, std::map<std::string, std::string>& env) {
  if (origin.repositories.empty() || origin.request.target != ChangeTarget::folder) {
    return Done{};
  }
  const auto& git_dir = origin.repositories.front().git_dir;
  env.emplace("GIT_TRACE2", git_dir / log_name);
  env.emplace("GIT_TRACE2_BRIEF", "1");
  return write_file(origin.job_git_dir(git_dir) / log_name, "");
}

bool git_may_have_overwritten_files(const Origin& origin) {
  const auto file = origin.job_git_dir(origin.repositories.front().git_dir) / log_name;
  const auto log = read_regular_file(file, max_log);
  const auto is_newer = [written_at = look_at(file).mtime, &origin](const Repository& repository) {
    return look_at(origin.job_git_dir(repository.git_dir) / "index").mtime > written_at;
  };
  return !log || log->size() == max_log || std::ranges::any_of(origin.repositories, is_newer) ||
         shows_overwriting_command(*log);
}

// Each process logs "start" with its arguments, and then "cmd_name" with its true command.
bool shows_overwriting_command(std::string_view log) {
  std::vector<std::string> started;
  for (const auto& line : split(log, '\n')) {
    const auto words = split(line, ' ');
    if (line.starts_with("start ")) {
      started = words;
    } else if (line.starts_with("cmd_name ") && words.size() > 1) {
      const auto name = std::ranges::find(started, words[1]);
      // The arguments are not known if an alias or another process came in between.
      if (overwrites(words[1], name == started.end()
                                   ? std::vector<std::string>{"--unknown:"}
                                   : std::vector(std::next(name), started.end()))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace troupe::layers
