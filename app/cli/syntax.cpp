#include "app/cli/syntax.hpp"

#include <algorithm>
#include <iterator>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace troupe::cli {
namespace {

std::vector<std::string> cut_tail(std::vector<std::string>& unread) {
  const auto dashes = std::find(unread.rbegin(), unread.rend(), "--");
  if (dashes == unread.rend()) {
    return {};
  }
  std::vector<std::string> tail(std::next(dashes), unread.rend());
  unread.erase(unread.begin(), dashes.base());
  return tail;
}

}  // namespace

Syntax::Syntax(CLI::App& app, Parse& parse) : app_(&app), parse_(&parse) {
  app.add_option_function<std::string>(
      "-c,--config", [&parse](const std::string& file) { parse.call.config_file = file; },
      "The config file, in place of $TROUPE_CONFIG or ./troupe.yaml");
  app.add_flag_callback("--json", [&parse] { parse.call.json = true; }, "Print data as JSON");
}

Outcome Syntax::execute(int argc, char** argv, void (*declare)(Syntax)) {
  Parse parse;
  CLI::App app("Troupe runs coding agents while nobody watches.", "troupe");
  app.require_subcommand(1);
  app.set_version_flag("--version", "troupe " TROUPE_VERSION);
  declare(Syntax(app, parse));
  parse.unread.assign(std::reverse_iterator(argv + argc), std::reverse_iterator(argv + 1));
  try {
    app.parse(parse.unread);
  } catch (const CLI::ParseError& error) {
    if (!parse.chosen && !app.remaining().empty() && error.get_exit_code() != 0) {
      return fail(Fault::invalid,
                  '"' + app.remaining().front() + "\" is no command; `troupe --help` lists them");
    }
    return app.exit(error) == 0 ? Exit::success : Exit::refused;
  }
  return parse.chosen(parse.call);
}

Syntax Syntax::command(const char* name, const char* help, Action action) {
  auto& command = *app_->add_subcommand(name, help);
  command.require_subcommand(action ? 0 : 1, 1);
  // The innermost command comes last, and wins.
  command.preparse_callback([parse = parse_, &command, action = std::move(action)](std::size_t) {
    parse->chosen = action;
    if (parse->tails.contains(&command)) {
      *parse->tails.at(&command) = cut_tail(parse->unread);
    }
  });
  return {command, *parse_};
}

Syntax Syntax::run_command(const char* name, const char* help,
                           std::function<Outcome(const Invocation&, const std::string&)> action) {
  auto& id = keep<std::string>();
  return command(name, help,
                 [&id, action = std::move(action)](const auto& call) { return action(call, id); })
      .option("ID", id, "A run's id, or the start of it")
      .required();
}

Syntax& Syntax::option(const char* name, std::string& value, const char* help) {
  app_->add_option(name, value, help);
  return *this;
}

Syntax& Syntax::option(const char* name, std::optional<std::string>& value, const char* help) {
  app_->add_option_function<std::string>(
      name, [&value](const std::string& given) { value = given; }, help);
  return *this;
}

Syntax& Syntax::option(const char* name, std::vector<std::string>& values, const char* help) {
  app_->add_option(name, values, help);
  return *this;
}

Syntax& Syntax::number(const char* name, int& value, int least, int most, const char* help) {
  app_->add_option(name, value, help)->check(CLI::Range(least, most));
  return *this;
}

Syntax& Syntax::flag(const char* name, bool& value, const char* help) {
  app_->add_flag(name, value, help);
  return *this;
}

Syntax& Syntax::after_dashes(std::vector<std::string>& words) {
  parse_->tails[app_] = &words;
  return *this;
}

Syntax& Syntax::required() {
  app_->get_options().back()->required();
  return *this;
}

Syntax& Syntax::hidden() {
  app_->get_options().back()->group("");
  return *this;
}

Syntax& Syntax::one_of(const std::vector<std::string>& words) {
  app_->get_options().back()->check(CLI::IsMember(words));
  return *this;
}

Syntax& Syntax::existing_folder() {
  app_->get_options().back()->check(CLI::ExistingDirectory);
  return *this;
}

Syntax& Syntax::excludes(std::initializer_list<const char*> others) {
  for (const char* other : others) {
    app_->get_options().back()->excludes(other);
  }
  return *this;
}

}  // namespace troupe::cli
