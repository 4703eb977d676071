#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The command line as data, without what is hidden. `Syntax` makes it from what it parses.
namespace troupe::usage {

enum class Takes : std::uint8_t { nothing, text, number, file, folder };

// An option, or a positional argument.
struct Parameter {
  std::vector<std::string> names;  // Such as -c and --config, or just FOLDER.
  std::string help;
  Takes takes = Takes::text;
  std::vector<std::string> choices;
  bool required = false;
  bool repeats = false;
};

struct Outline {
  std::string name;
  std::string help;
  std::vector<Parameter> options;
  std::vector<Parameter> arguments;
  std::vector<Outline> commands;
  bool only_groups = false;   // The command does nothing without a subcommand.
  bool wants_dashes = false;  // Its arguments follow "--".
};

}  // namespace troupe::usage
