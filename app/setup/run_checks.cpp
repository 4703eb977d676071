#include <map>

#include <fmt/core.h>

#include "app/setup/advice.hpp"
#include "app/setup/checks.hpp"
#include "config/flow.hpp"
#include "config/placeholders.hpp"
#include "drivers/secrets/secrets.hpp"

namespace troupe::setup {
namespace {

namespace fs = std::filesystem;

// Returns the program that a run would start, unless that depends on more than the config.
std::optional<std::string> program_of(const RunSpec& spec, const Manifest& driver) {
  if (!driver.starts_process) {
    return std::nullopt;
  }
  if (driver.protocol && spec.executable) {
    return spec.executable;
  }
  PlaceholderValues values{{Placeholder::python_executable, "python3"}};
  if (spec.executable) {
    values[Placeholder::executable] = *spec.executable;
  }
  const auto program = substitute(driver.executable, values);
  return program ? std::optional(*program) : std::nullopt;
}

class RunChecker {
 public:
  explicit RunChecker(const Checkup& checkup) : checkup_(&checkup) {}

  // `troupe run` can add to the defaults, so they need not be complete.
  void check_defaults(const RunSpec& spec, const Manifest& driver) {
    check_program(spec, driver);
    check_key(spec, driver);
    check_api(spec, driver);
    check_grants(spec);
    check_agent_extras(*checkup_, spec, driver);
  }

  void check_rule(const Trigger& rule, const Manifest& driver) {
    const auto pi = check_program(rule.run, driver);
    check_key(rule.run, driver);
    check_api(rule.run, driver);
    check_grants(rule.run);
    check_agent_extras(*checkup_, rule.run, driver);
    check_completeness(rule, driver);
    if (rule.run.command) {
      check_command(place_of(rule.run).value_or(*checkup_), rule, driver, pi);
    } else {
      check_flow(rule);
    }
  }

  // A reviewer that the Loop names is otherwise first tried once the work has been paid for.
  void check_reviewer(const LoopPrompt& prompt, const Manifest& driver) {
    const RunSpec spec{.executable = prompt.executable,
                       .model = prompt.model ? prompt.model : checkup_->config.defaults.model,
                       .image = checkup_->config.defaults.image};
    check_program(spec, driver);
    check_key(spec, driver);
    check_api(spec, driver);
  }

 private:
  // Returns the checkup for the run's image or for the host, and nothing for an image that does not
  // work.
  std::optional<Checkup> place_of(const RunSpec& spec) {
    if (!spec.image) {
      return *checkup_;
    }
    if (!images_.contains(*spec.image)) {
      images_.emplace(*spec.image, check_image(*checkup_, *spec.image));
    }
    return images_.at(*spec.image);
  }

  // Returns the program if it is an agent that works.
  std::optional<fs::path> check_program(const RunSpec& spec, const Manifest& driver) {
    const auto place = place_of(spec);
    const auto program = program_of(spec, driver);
    if (!place || !program) {
      return std::nullopt;
    }
    const auto found =
        spec.image ? std::optional(place->host.executable_in_image(*program, place->config.root))
                   : find_on_host(*program, driver);
    const auto* known = agent_of(driver);
    if (!found || known == nullptr) {
      return std::nullopt;
    }
    const auto [agent, is_new] = working_.try_emplace({spec.image, *found});
    if (is_new) {
      agent->second = check_agent(*place, *known, *found);
      if (agent->second && spec.image) {
        check_commands_label(*place, driver, *found);
      }
    }
    return agent->second ? found : std::nullopt;
  }

  [[nodiscard]] std::optional<fs::path> find_on_host(const std::string& program,
                                                     const Manifest& driver) const {
    auto found = checkup_->host.find_executable(program, checkup_->config.root);
    if (found) {
      checkup_->add(Health::ok, "driver", fmt::format("{} starts {}", driver.id, found->string()));
    } else {
      const auto* known = agent_of(driver);
      checkup_->add(Health::failed, "driver",
                    fmt::format("{} starts {}, which is neither an executable file nor on PATH",
                                driver.id, program),
                    known != nullptr ? install_command(*known->agent)
                                     : "install it, or correct `executable`");
    }
    return found;
  }

  void check_api(const RunSpec& spec, const Manifest& driver) const {
    const auto* known = agent_of(driver);
    if (const auto mismatch =
            known != nullptr ? api_mismatch(*known->agent, spec, checkup_->config) : std::nullopt) {
      checkup_->add(Health::failed, "model", *mismatch, "choose another `model` or `driver`");
    }
  }

  void check_key(const RunSpec& spec, const Manifest& driver) const {
    if (!spec.model || spec.model->provider.empty() || !driver.starts_process) {
      return;
    }
    const auto& name = spec.model->provider;
    const auto known = checkup_->config.providers.find(name);
    if (known == checkup_->config.providers.end()) {
      if (driver.protocol) {
        checkup_->add(Health::failed, "key", "no provider is called " + name,
                      "add it to `providers`");
      }
      return;
    }
    // A command may well call no model.
    const auto if_missing = spec.command ? Health::note : Health::failed;
    const auto headers = secrets_among(known->second.headers);
    if (const auto& key = known->second.key; !key) {
      if (headers.empty()) {
        checkup_->add(Health::ok, "key", name + " asks for none");
      }
    } else if (const auto value = read_secret(*key)) {
      checkup_->add(Health::ok, "key", fmt::format("{} has one, from {}", name, key->name));
    } else {
      checkup_->add(if_missing, "key", fmt::format("{} has none: {}", name, value.error()),
                    key->source == SecretRef::Source::command
                        ? "make that command print it, as the node's user"
                        : fmt::format("put it in {} ({})", key->name, no_subscriptions));
    }
    for (const auto& [header, secret] : headers) {
      if (const auto value = read_secret(secret)) {
        checkup_->add(Health::ok, "key", fmt::format("{} has its header {}", name, header));
      } else {
        checkup_->add(if_missing, "key",
                      fmt::format("{} lacks its header {}: {}", name, header, value.error()),
                      "provide it, or remove it from `headers`");
      }
    }
  }

  void check_secrets(const NamedValues& variables, const char* block) const {
    for (const auto& [name, secret] : secrets_among(variables)) {
      if (const auto read = read_secret(secret); !read) {
        checkup_->add(Health::failed, "secret", read.error(),
                      fmt::format("provide it, or remove {} from `{}`", name, block));
      }
    }
  }

  void check_grants(const RunSpec& spec) const {
    check_secrets(spec.env, "env");
    if (spec.setup) {
      check_secrets(spec.setup->env, "setup.env");
      check_network(*checkup_, spec.setup->network);
    }
    if ((spec.setup || spec.check) && checkup_->config.sandbox == Sandbox::none) {
      checkup_->add(Health::failed, "sandbox", "`setup` and `check` need the sandbox",
                    "remove `sandbox: none`, or set both to none");
    }
    for (const auto& mount : spec.mounts) {
      if (std::error_code ignored; !fs::exists(mount.path, ignored)) {
        checkup_->add(Health::failed, "mount", mount.path.string() + " does not exist",
                      "create it, or remove it from `mounts`");
      }
    }
    check_network(*checkup_, spec.network);
  }

  void check_completeness(const Trigger& rule, const Manifest& driver) const {
    const auto& spec = rule.run;
    if (driver.require_explicit_executable && !spec.executable) {
      checkup_->add(Health::failed, "driver", "rule " + rule.id + " names no program to start",
                    "set its `executable`");
    }
    if (driver.protocol && !spec.command && (!spec.model || spec.model->provider.empty())) {
      checkup_->add(Health::failed, "model", "rule " + rule.id + " names no provider's model",
                    "set `model: PROVIDER/MODEL` in the rule or in `defaults`");
    }
  }

  // Loading the config has shown that the folder exists, unless it is for another node.
  void check_flow(const Trigger& rule) const {
    const auto& spec = rule.run;
    const auto name = spec.flow.value_or("");
    const auto report = [&](Health health, const std::string& text) {
      checkup_->add(health, "flow", fmt::format("rule {} runs {}: {}", rule.id, name, text));
    };
    const auto flow =
        find_flow(name, spec.folder.value_or(checkup_->config.state), spec.skills_dir);
    if (flow) {
      report(Health::ok, flow->folder.string());
    } else if (std::error_code absent;
               rule.forge_name() && spec.skills_dir && !fs::exists(*spec.skills_dir, absent)) {
      report(Health::failed,
             fmt::format("its `skillsDir`, {}, does not exist; correct or remove that",
                         spec.skills_dir->string()));
    } else if (rule.forge_name()) {
      report(Health::note,
             (spec.skills_dir ? "it is not in " + spec.skills_dir->string() + ", so " : "") +
                 "it is looked for in the repository when a run starts");
    } else if (std::error_code missing; spec.folder && !fs::exists(*spec.folder, missing)) {
      report(Health::note, "this node lacks its folder, so it is left to one that has it");
    } else {
      report(Health::failed, flow.error().message);
    }
  }

  const Checkup* checkup_;
  // Each image, and each agent in an image or in none, is started only once.
  std::map<std::string, std::optional<Checkup>> images_;
  std::map<std::pair<std::optional<std::string>, fs::path>, bool> working_;
};

}  // namespace

// A config that loads names only drivers that resolve, except for the fallback of `defaults`.
void check_runs(const Checkup& checkup) {
  const auto& config = checkup.config;
  RunChecker checker(checkup);
  if (const auto driver = config.drivers.resolve(config.defaults.driver)) {
    checker.check_defaults(config.defaults, **driver);
  }
  for (const auto& rule : config.triggers) {
    checker.check_rule(rule, *config.drivers.resolve(rule.run.driver).value());
  }
  for (const auto& prompt : config.loop.chain_for(config.loop.kinds())) {
    if (const auto driver = config.drivers.resolve(prompt.driver.value_or(""))) {
      checker.check_reviewer(prompt, **driver);
    }
  }
}

}  // namespace troupe::setup
