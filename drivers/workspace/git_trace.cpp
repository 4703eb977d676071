#include "drivers/workspace/git_trace.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "drivers/git/names.hpp"
#include "drivers/workspace/tree.hpp"

namespace troupe::layers {
namespace {

constexpr const char* log_name = "trace2.log";
constexpr std::size_t max_trace_bytes = 64UL << 20;

// These commands may overwrite any file, or make a copy without the user's edits that the job then
// works from.
constexpr auto destructive_commands = std::to_array<std::string_view>(
    {"am", "apply", "archive", "checkout-index", "cherry-pick", "clean", "clone", "merge",
     "merge-file", "merge-recursive", "read-tree", "rebase", "revert", "sparse-checkout",
     "worktree"});

struct Command {
  std::string name;
  // The arguments follow the name, and leave out -q and --quiet.
  std::vector<std::string> arguments;

  [[nodiscard]] bool has(std::initializer_list<std::string_view> words) const {
    return std::ranges::find_first_of(arguments, words) != arguments.end();
  }
};

// The command's folder is not known, so a path is matched by its last component. Git quotes a path
// that has unusual characters, and such a path may stand for any file.
void add_path(std::string path, Overwrites& found) {
  path.erase(path.find_last_not_of('/') + 1);
  const auto name = leaf_of(path);
  if (name.empty() || name == "." || name == ".." ||
      path.find_first_of("'*?[:") != std::string::npos) {
    found.all = true;
  }
  found.names.insert(name);
}

// Returns false unless the command names the only paths that it can write.
bool add_named_paths(const Command& command, Overwrites& found) {
  const auto& words = command.arguments;
  const auto dashes = std::ranges::find(words, "--");
  const bool takes_only_paths = command.name == "restore" || command.name == "rm";
  if ((dashes == words.end() && !takes_only_paths) ||
      std::ranges::any_of(words, [](const auto& word) {
        return word.starts_with("--pathspec") || word == "-p" || word == "--patch";
      })) {
    return false;
  }
  const auto first = dashes == words.end() ? words.begin() : std::next(dashes);
  for (auto word = first; word != words.end(); ++word) {
    if (dashes != words.end() || !word->starts_with('-')) {
      add_path(*word, found);
    }
  }
  return first != words.end();
}

// The job may have redirected the output of REVISION:PATH, or of a blob's id, to a file.
void add_printed(const Command& command, Overwrites& found) {
  for (const auto& word : command.arguments) {
    if (word.find(':') != std::string::npos && word.find('%') == std::string::npos) {
      add_path((word.starts_with('\'') ? "'" : "") + word.substr(word.rfind(':') + 1), found);
    } else if (command.name == "cat-file" && is_object_id(word)) {
      found.all = true;
    }
  }
}

// A stash that was popped has put everything back. One that is left or dropped has not.
bool is_destructive(const Command& command, bool left_a_stash) {
  const auto& [name, arguments] = command;
  if (name == "stash") {
    return left_a_stash || command.has({"drop", "clear", "branch"});
  }
  if (name == "reset") {
    return std::ranges::any_of(arguments, [](const auto& word) {
      return word.starts_with("--") && word != "--" && word != "--soft" && word != "--mixed";
    });
  }
  if (name == "checkout" || name == "switch") {
    return arguments.size() != 2 || !command.has({"-b", "-qb", "-c", "-qc"});
  }
  return name == "restore" || (name == "rm" && !command.has({"--cached"})) ||
         std::ranges::count(destructive_commands, name) > 0;
}

void add_command(const Command& command, bool left_a_stash, Overwrites& found) {
  const auto& name = command.name;
  if (name == "show" || name == "cat-file") {
    add_printed(command, found);
  } else if (is_destructive(command, left_a_stash) &&
             !((name == "checkout" || name == "restore" || name == "rm") &&
               add_named_paths(command, found))) {
    found.all = true;
  }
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

bool Overwrites::may_cover(const std::string& path) const {
  return all || at_or_above(path, [&](const auto& part) { return names.contains(leaf_of(part)); });
}

Overwrites find_overwrites(const Origin& origin, bool left_a_stash) {
  const auto file = origin.job_git_dir(origin.repositories.front().git_dir) / log_name;
  const auto log = read_regular_file(file, max_trace_bytes);
  const auto logged_at = stat_entry(file).mtime;
  Paths work_trees;
  bool is_whole = log && log->size() < max_trace_bytes;
  for (const auto& repository : origin.repositories) {
    work_trees.insert(repository.top);
    is_whole =
        is_whole && stat_entry(origin.job_git_dir(repository.git_dir) / "index").mtime <= logged_at;
  }
  // Only the main repository's stash is read.
  return is_whole ? overwrites_in(*log, work_trees, left_a_stash || work_trees.size() > 1)
                  : Overwrites{.all = true};
}

// Each process logs "start" with its arguments, then any "worktree", and then "cmd_name" with its
// true command and those that led to it. Processes that run side by side make a command's details
// unknown.
Overwrites overwrites_in(std::string_view log, const Paths& work_trees, bool left_a_stash) {
  Overwrites found;
  std::vector<std::string> started;
  bool is_elsewhere = false;
  for (const auto& line : split(log, '\n')) {
    const auto words = split(line, ' ');
    if (line.starts_with("start ")) {
      started = words;
      is_elsewhere = false;
    } else if (line.starts_with("worktree ")) {
      is_elsewhere = line.find('\'') == std::string::npos &&
                     !work_trees.contains(line.substr(line.find(' ') + 1));
    } else if (line.starts_with("cmd_name ") && words.size() > 2 &&
               words[2].find("stash/") == std::string::npos) {
      const auto name = std::ranges::find(started, words[1]);
      // Unknown arguments are assumed to be the most destructive ones.
      Command command{words[1], {"--hard", "drop", ":"}};
      if (name != started.end()) {
        command.arguments = {std::next(name), started.end()};
        std::erase_if(command.arguments,
                      [](const auto& word) { return word == "-q" || word == "--quiet"; });
      }
      if (name == started.end() || !is_elsewhere) {
        add_command(command, left_a_stash, found);
      }
    }
  }
  return found;
}

}  // namespace troupe::layers
