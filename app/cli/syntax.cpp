#include "app/cli/syntax.hpp"

#include <algorithm>
#include <iterator>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "messages/text/wording.hpp"

namespace troupe::cli {
namespace {

Outcome no_command(const CLI::App& app, const std::string& word) {
  reading::Names names{"--help"};
  for (const auto* command : app.get_subcommands({})) {
    names.emplace_back(command->get_name());
  }
  return fail(Fault::invalid,
              reading::quote(word) + " is no command; " + reading::suggest(word, names));
}

std::vector<std::string> cut_tail(std::vector<std::string>& unread) {
  const auto dashes = std::find(unread.rbegin(), unread.rend(), "--");
  if (dashes == unread.rend()) {
    return {};
  }
  std::vector<std::string> tail(std::next(dashes), unread.rend());
  unread.erase(unread.begin(), dashes.base());
  return tail;
}

// CLI11 hides what is in no group.
constexpr auto is_shown = [](const auto* part) { return !part->get_group().empty(); };

usage::Parameter describe(const CLI::Option& option, usage::Parameter parameter) {
  for (const auto& letter : option.get_snames()) {
    parameter.names.push_back('-' + letter);
  }
  for (const auto& word : option.get_lnames()) {
    parameter.names.push_back("--" + word);
  }
  if (option.get_positional()) {
    parameter.names.push_back(option.get_name(true));
  }
  parameter.help = option.get_description();
  parameter.takes = option.get_items_expected_max() == 0 ? usage::Takes::nothing : parameter.takes;
  parameter.required = option.get_required();
  parameter.repeats = option.get_items_expected_max() > 1;
  return parameter;
}

}  // namespace

Syntax::Syntax(CLI::App& app, Parse& parse) : app_(&app), parse_(&parse) {
  app.add_option_function<std::string>(
      "-c,--config", [&parse](const std::string& file) { parse.call.config_file = file; },
      "The config file, in place of $TROUPE_CONFIG or the nearest troupe.yaml");
  takes(usage::Takes::file);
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
      return no_command(app, app.remaining().front());
    }
    const auto wants_dashes = [&](const CLI::App* command) {
      return parse.tails.contains(command);
    };
    if (error.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError) &&
        std::ranges::any_of(app.get_subcommands(), wants_dashes)) {
      return fail(Fault::invalid, error.what() + std::string("; a command to run goes after --"));
    }
    return app.exit(error) == 0 ? Exit::success : Exit::refused;
  }
  const auto* command = app.get_subcommands().front();
  parse.call.command = command->get_name();
  if (parse.without_project.contains(command)) {
    return parse.chosen(parse.call);
  }
  return with_environment(parse.call).and_then([&](const Invocation& call) {
    const auto allowed = parse.only_local.contains(command) ? call.require_local() : Done{};
    return allowed ? parse.chosen(call) : failure_of(allowed);
  });
}

Syntax& Syntax::only_local() {
  parse_->only_local.insert(app_);
  return *this;
}

Syntax& Syntax::needs_no_project() {
  parse_->without_project.insert(app_);
  return *this;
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

Syntax Syntax::hidden_command(const char* name, Action action) {
  auto added = command(name, "", std::move(action));
  added.app_->group("");
  return added;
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
  return takes(usage::Takes::number);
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
  auto* option = app_->get_options().back()->required();
  // An empty word is mostly an unset variable, and as part of an API path it would name no route.
  if (option->get_positional() && option->get_items_expected_max() == 1) {
    option->check([](const std::string& word) {
      return std::string(word.empty() ? "must not be empty" : "");
    });
  }
  return *this;
}

Syntax& Syntax::hidden() {
  app_->get_options().back()->group("");
  return *this;
}

Syntax& Syntax::one_of(const std::vector<std::string_view>& words) {
  app_->get_options().back()->check(
      CLI::IsMember(std::vector<std::string>(words.begin(), words.end())));
  return offers(words);
}

Syntax& Syntax::existing_folder() {
  app_->get_options().back()->check(CLI::ExistingDirectory);
  return takes(usage::Takes::folder);
}

Syntax& Syntax::excludes(std::initializer_list<const char*> others) {
  for (const char* other : others) {
    app_->get_options().back()->excludes(other);
  }
  return *this;
}

Syntax& Syntax::takes(usage::Takes value) {
  parse_->notes[app_->get_options().back()].takes = value;
  return *this;
}

Syntax& Syntax::offers(const std::vector<std::string_view>& words) {
  parse_->notes[app_->get_options().back()].choices.assign(words.begin(), words.end());
  return *this;
}

usage::Outline Syntax::outline() const { return outline_of(*app_); }

usage::Outline Syntax::outline_of(const CLI::App& app) const {
  usage::Outline whole{.name = app.get_name(),
                       .help = app.get_description(),
                       .only_groups = app.get_require_subcommand_min() > 0,
                       .wants_dashes = parse_->tails.contains(&app)};
  for (const auto* option : app.get_options(is_shown)) {
    (option->get_positional() ? whole.arguments : whole.options)
        .push_back(describe(*option, parse_->notes[option]));
  }
  for (const auto* inner : app.get_subcommands(is_shown)) {
    whole.commands.push_back(outline_of(*inner));
  }
  return whole;
}

}  // namespace troupe::cli
