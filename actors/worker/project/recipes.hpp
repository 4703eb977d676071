#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

// These rules say what `auto` means for a project. They do no I/O.
namespace troupe {

struct ProjectFiles {
  std::set<std::string> paths;
  // Returns the text of one of those files.
  std::function<std::string(const std::string& path)> read;
};

struct ProjectCommand {
  std::string name;   // People see this: the command itself, or the path of a script.
  std::string shell;  // It is empty if the project has no such command.
  std::optional<std::string> script;  // The file at `name` must hold this text when it runs.
  std::set<std::string> named_files;  // The command mentions these files of the project.
};

// `run` is a shell command, or the word "auto".
ProjectCommand setup_command(const std::string& run, const ProjectFiles& files);
ProjectCommand check_command(const std::string& run, const ProjectFiles& files);

}  // namespace troupe
