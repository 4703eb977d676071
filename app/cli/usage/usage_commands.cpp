// This file has `completion`, and the hidden commands that its scripts and the build call.

#include <map>
#include <ranges>

#include "app/cli/command_groups.hpp"
#include "app/cli/output.hpp"
#include "app/cli/usage/completion.hpp"
#include "app/cli/usage/man_page.hpp"

namespace troupe::cli {
namespace {

using Scripts = std::map<std::string_view, std::string_view>;

Outcome printed(std::string_view text) {
  print(text);
  return Exit::success;
}

}  // namespace

void add_usage_commands(Syntax troupe) {
  auto& scripts = troupe.keep<Scripts>() = {
#include "completion_scripts.inc"
  };
  const auto shells = std::views::keys(scripts);
  auto& shell = troupe.keep<std::string>();
  troupe
      .command("completion", "Print the script that makes a shell complete these commands",
               [&](const auto&) { return printed(scripts.at(shell)); })
      .needs_no_project()
      .option("SHELL", shell, "The shell")
      .one_of({shells.begin(), shells.end()})
      .required();
  auto& words = troupe.keep<std::vector<std::string>>();
  troupe
      .hidden_command(
          "complete",
          [troupe, &words](const auto&) { return printed(completions(troupe.outline(), words)); })
      .needs_no_project()
      .after_dashes(words);
  troupe
      .hidden_command("man-page",
                      [troupe](const auto&) { return printed(man_page(troupe.outline())); })
      .needs_no_project();
}

}  // namespace troupe::cli
