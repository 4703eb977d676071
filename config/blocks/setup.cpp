#include "config/blocks/setup.hpp"

#include "config/blocks/named_values.hpp"
#include "config/blocks/network.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

constexpr int max_check_repairs = 10;

std::vector<std::string> as_path_patterns(const Value& value) {
  std::vector<std::string> patterns;
  for (const auto& item : value.is(Node::Kind::list) ? value.items() : std::vector{value}) {
    const auto pattern = as_name(item.required("give a path or a glob, or remove the item"));
    if (pattern && (pattern->starts_with('/') || ('/' + *pattern).find("/../") != pattern->npos)) {
      item.reject("cannot be " + quote(*pattern) + "; give a path from the top of the project");
    } else if (pattern) {
      patterns.push_back(*pattern);
    }
  }
  return patterns;
}

// Only the quoted words "true" and "false" are the programs of those names.
bool turns_off(const Value& value) {
  const auto word = trim(value.node().text);
  const auto flag = value.is(Node::Kind::quoted) ? "" : lower_case(word);
  if (flag == "true") {
    value.reject("cannot be true; give a command, or auto for the project's usual one");
  }
  return word.empty() || word == "none" || flag == "false" || flag == "true";
}

// Both keys take a command by itself, or a mapping with the command as `run`.
template <class Settings>
void read_step(const Value& value, std::optional<Settings>& step, const auto& read_options) {
  if (!value) {
    return;
  }
  auto settings = step.value_or(Settings{});
  const auto read_run = [&](const Value& run) {
    if (run.is(Node::Kind::list) || run.is(Node::Kind::mapping)) {
      run.reject(
          "must be one text; for several commands, join them with && or write `|` and lines");
    } else if (run && turns_off(run)) {
      step.reset();
    } else {
      settings.run = trim(as_shell_command(run).value_or(settings.run));
      step = settings;
    }
  };
  if (!value.is(Node::Kind::mapping)) {
    read_run(value);
    return;
  }
  read_fields(value, [&](Fields& fields) {
    assign(settings.timeout, as_duration(fields["timeout"]));
    read_options(fields, settings);
    read_run(fields["run"]);
  });
}

}  // namespace

void read_setup_and_check(Fields& run, const std::filesystem::path& root, RunSpec& spec) {
  read_step(run["setup"], spec.setup, [&](Fields& fields, SetupSettings& setup) {
    if (const auto key = fields["key"]) {
      setup.key = as_path_patterns(key);
    }
    assign(setup.network, as_network(fields["network"]));
    read_env(fields["env"], root, setup.env);
    assign(setup.max_age, as_duration(fields["maxAge"], Duration::zero()));
  });
  read_step(run["check"], spec.check, [](Fields& fields, CheckSettings& check) {
    if (const auto tests = fields["tests"]) {
      check.tests = as_path_patterns(tests);
    }
    assign(check.repairs, as_int(fields["repairs"], 0, max_check_repairs));
  });
}

}  // namespace troupe::reading
