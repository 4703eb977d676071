#include "app/cli/usage/man_page.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace troupe::usage {
namespace {

constexpr std::pair<std::string_view, std::string_view> page[] = {
#include "man_page.inc"
};

// Words in backticks become bold. A plain - or ' would be typeset, and could not be copied.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  bool is_bold = false;
  for (const char c : text) {
    switch (c) {
      case '`': escaped += std::exchange(is_bold, !is_bold) ? "\\fR" : "\\fB"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '\\': escaped += "\\e"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string value_of(const Parameter& option) {
  switch (option.takes) {
    case Takes::nothing: return "";
    case Takes::text: return " VALUE";
    case Takes::number: return " N";
    case Takes::file: return " FILE";
    case Takes::folder: break;
  }
  return " FOLDER";
}

std::string heading_of(const Parameter& option) {
  return fmt::format("`{}`{}", fmt::join(option.names, "`, `"), value_of(option));
}

std::string entry(const std::string& heading, const Parameter& parameter) {
  const auto& choices = parameter.choices;
  const auto listed = choices.empty() ? "" : fmt::format(" (`{}`)", fmt::join(choices, "`, `"));
  return fmt::format(".TP\n{}\n{}\n", roff(heading), roff(parameter.help + listed));
}

std::string entries_of(const std::vector<Parameter>& options) {
  std::string text;
  for (const auto& option : options) {
    text += entry(heading_of(option), option);
  }
  return text;
}

std::string synopsis(const std::string& words, const Outline& command) {
  auto text = '`' + words + '`';
  for (const auto& option : command.options) {
    text += option.required ? ' ' + heading_of(option) : "";
  }
  text += std::ranges::all_of(command.options, &Parameter::required) ? "" : " [OPTION...]";
  text += command.wants_dashes ? " `--`" : "";
  for (const auto& argument : command.arguments) {
    const auto name = argument.names.front() + (argument.repeats ? "..." : "");
    text += argument.required || command.wants_dashes ? ' ' + name : " [" + name + ']';
  }
  return text;
}

// The program's own options are described once, and not again with each command.
std::string commands_of(const std::string& outer, const Outline& group, const Outline& program) {
  std::string text;
  for (auto command : group.commands) {
    std::erase_if(command.options, [&](const Parameter& option) {
      return std::ranges::count(program.options, option.names, &Parameter::names) > 0;
    });
    const auto words = outer + ' ' + command.name;
    if (!command.only_groups) {
      text +=
          fmt::format(".TP\n{}\n{}.\n.RS\n", roff(synopsis(words, command)), roff(command.help));
      for (const auto& argument : command.arguments) {
        text += entry(argument.names.front(), argument);
      }
      text += entries_of(command.options) + ".RE\n";
    }
    text += commands_of(words, command, program);
  }
  return text;
}

}  // namespace

std::string man_page(const Outline& program) {
  return fmt::format(fmt::runtime(page[0].second), fmt::arg("version", TROUPE_VERSION),
                     fmt::arg("options", entries_of(program.options)),
                     fmt::arg("commands", commands_of(program.name, program, program)));
}

}  // namespace troupe::usage
