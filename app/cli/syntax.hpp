#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "app/cli/commands.hpp"
#include "app/cli/outline.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace troupe::cli {

using Action = std::function<Outcome(const Invocation&)>;

// Declares the syntax of one command. CLI11 takes long to compile, so only this class includes it.
// A name in capitals is a positional argument.
class Syntax {
 public:
  // Parses the command line that `declare` describes, and carries its command out.
  static Outcome execute(int argc, char** argv, void (*declare)(Syntax));

  // A command without an action only groups others.
  Syntax command(const char* name, const char* help, Action action = {});

  // Makes this command refuse to work while TROUPE_URL is set. A command that reads the config
  // needs no such mark.
  Syntax& only_local();

  // Makes this command work whatever TROUPE_URL and TROUPE_TOKEN are, since it concerns no project.
  Syntax& needs_no_project();

  // Adds a command for scripts, which the help does not list.
  Syntax hidden_command(const char* name, Action action);

  // Adds a command whose one required argument is a run.
  Syntax run_command(const char* name, const char* help,
                     std::function<Outcome(const Invocation&, const std::string&)> action);

  Syntax& option(const char* name, std::string& value, const char* help);
  Syntax& option(const char* name, std::optional<std::string>& value, const char* help);
  Syntax& option(const char* name, std::vector<std::string>& values, const char* help);
  Syntax& number(const char* name, int& value, int least, int most, const char* help);
  Syntax& flag(const char* name, bool& value, const char* help);

  // Takes all that follows "--" exactly as it was given. An option would read `[a,b]` as a list.
  Syntax& after_dashes(std::vector<std::string>& words);

  // These qualify the option that was added last.
  Syntax& required();
  Syntax& hidden();
  Syntax& one_of(const std::vector<std::string_view>& words);
  Syntax& existing_folder();
  Syntax& excludes(std::initializer_list<const char*> others);

  // These also qualify the last option, but only for the man page and completion. They check
  // nothing.
  Syntax& takes(usage::Takes value);
  Syntax& offers(const std::vector<std::string_view>& words);

  [[nodiscard]] usage::Outline outline() const;

  // Returns storage for options, which lives as long as the commands do.
  template <class Options>
  Options& keep() {
    const auto options = std::make_shared<Options>();
    parse_->kept.push_back(options);
    return *options;
  }

 private:
  struct Parse {
    Invocation call;
    Action chosen;
    std::set<const CLI::App*> only_local;
    std::set<const CLI::App*> without_project;
    std::vector<std::string> unread;  // The last word comes first, as CLI11 wants.
    std::map<const CLI::App*, std::vector<std::string>*> tails;
    std::map<const CLI::Option*, usage::Parameter> notes;  // These hold what CLI11 does not record.
    std::vector<std::shared_ptr<void>> kept;
  };

  Syntax(CLI::App& app, Parse& parse);

  [[nodiscard]] usage::Outline outline_of(const CLI::App& app) const;

  CLI::App* app_;
  Parse* parse_;
};

}  // namespace troupe::cli
