#include <algorithm>
#include <set>
#include <span>

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "actors/watcher/survey.hpp"
#include "app/setup/checks.hpp"
#include "app/setup/rehearsal.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/posix/capture.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/secrets/secrets.hpp"
#include "messages/text/strings.hpp"

namespace troupe::setup {
namespace {

std::vector<std::string> named_repositories(const Config& config, const ForgeName& forge) {
  const auto& polled = config.forges.at(forge).repos;
  std::set<std::string> names(polled.begin(), polled.end());
  for (const auto& rule : config.triggers) {
    if (rule.forge && rule.forge->forge == forge) {
      names.insert(rule.forge->repos.begin(), rule.forge->repos.end());
    }
    if (rule.repositories && rule.forge_name() == forge) {
      names.insert(rule.repositories->patterns.begin(), rule.repositories->patterns.end());
    }
  }
  std::erase_if(names, is_glob);
  return {names.begin(), names.end()};
}

void check_webhook_secret(const Checkup& checkup, const std::string& check,
                          const SecretRef& place) {
  if (const auto secret = read_secret(place)) {
    checkup.add(Health::ok, check, "the webhooks' secret can be read");
  } else {
    checkup.add(Health::failed, check, "the webhooks' secret is missing: " + secret.error(),
                "put there the secret that the forge's webhook has");
  }
}

void check_author(const Checkup& checkup, const std::string& check, const Forge& settings,
                  forges::Api& api, const RepositoryRef& repository) {
  const auto author =
      settings.author ? ForgeResult<Author>(*settings.author) : api.account(repository);
  if (author) {
    checkup.add(Health::ok, check,
                fmt::format("commits will be from {} <{}>{}", author->name, author->email,
                            settings.signoff ? ", and signed off" : ""));
  } else {
    checkup.add(Health::note, check, "commits may belong to no account: " + author.error().message);
  }
}

// The key stays in memory, in a file that only its owner may read, as ssh-keygen demands.
tl::expected<std::string, std::string> public_key_of(const std::string& key,
                                                     const std::filesystem::path& keygen) {
  const Fd memory(::memfd_create("signing-key", MFD_CLOEXEC));
  const auto file = fmt::format("/proc/{}/fd/{}", ::getpid(), memory.get());
  const auto text = key + '\n';  // OpenSSH needs the line break that reading a secret removes.
  if (::fchmod(memory.get(), 0600) != 0 ||
      ::write(memory.get(), text.data(), text.size()) != std::ssize(text)) {
    return tl::make_unexpected("it cannot be handed to ssh-keygen");
  }
  const auto ran =
      capture({.argv = {keygen, "-y", "-P", "", "-f", file}, .cwd = "/"}, std::chrono::seconds(30));
  if (!ran) {
    return tl::make_unexpected(ran.error().message);
  }
  if (ran->exit_code != 0) {
    const bool is_locked = ran->errors.find("passphrase") != std::string::npos;
    return tl::make_unexpected(is_locked ? "it has a passphrase" : "it is no SSH private key");
  }
  if (ran->output.starts_with("sk-")) {
    return tl::make_unexpected("it needs a hardware security key");
  }
  return reading::first_line(ran->output);
}

void check_signing_key(const Checkup& checkup, const std::string& check, const SecretRef& secret) {
  const auto keygen = checkup.host.find_executable("ssh-keygen", "/");
  if (!keygen) {
    checkup.add(Health::failed, check, "signingKey needs ssh-keygen, which is not on PATH",
                "install the package openssh-client");
    return;
  }
  const auto public_key = read_secret(secret).and_then(
      [&](const std::string& key) { return public_key_of(key, *keygen); });
  if (public_key) {
    checkup.add(Health::ok, check, "commits will be signed with the key " + *public_key);
  } else {
    checkup.add(Health::failed, check, "signingKey cannot be used: " + public_key.error(),
                "make one with `ssh-keygen -t ed25519 -N '' -f FILE`, and give FILE, not FILE.pub");
  }
}

// Returns the first few repositories that each list of globs stands for.
std::vector<RepositoryRef> check_globs(const Checkup& checkup, const ForgeName& forge,
                                       forges::Api& api) {
  constexpr std::size_t samples = 3;
  std::vector<RepositoryRef> some;
  const auto check = [&](const std::string& owner, const char* verb, const auto& patterns) {
    if (std::ranges::none_of(patterns, is_glob)) {
      return;
    }
    const auto survey = survey_repositories(api, patterns, {});
    for (const auto& [glob, error] : survey.failed) {
      checkup.add(Health::failed, forge.text, fmt::format("{}: {}", owner, error.message));
    }
    if (survey.failed.empty()) {
      checkup.add(Health::ok, forge.text,
                  fmt::format("{} {} {} {}", owner, verb, survey.found.size(),
                              survey.found.size() == 1 ? "repository" : "repositories"));
    }
    std::ranges::copy(std::span(survey.found).first(std::min(samples, survey.found.size())),
                      std::back_inserter(some));
  };
  check("`repos`", "stands for", checkup.config.forges.at(forge).repos);
  for (const auto& rule : checkup.config.triggers) {
    if (rule.repositories && rule.forge_name() == forge) {
      check("rule " + rule.id, "works on", rule.repositories->patterns);
    }
  }
  return some;
}

void check_webhook_rules(const Checkup& checkup) {
  for (const auto& rule : checkup.config.triggers) {
    const auto* webhook = std::get_if<WebhookRule>(&rule.on);
    if (webhook == nullptr) {
      continue;
    }
    if (const auto token = read_secret(webhook->token)) {
      checkup.add(Health::ok, "webhooks",
                  fmt::format("rule {0} takes posts at /hooks/{0}", rule.id));
    } else {
      checkup.add(Health::failed, "webhooks", fmt::format("rule {}: {}", rule.id, token.error()),
                  "put there the token that its sender gives");
    }
  }
}

}  // namespace

void check_forges(const Checkup& checkup) {
  check_webhook_rules(checkup);
  for (const auto& [forge, settings] : checkup.config.forges) {
    const std::string check(forge.text);
    if (settings.secret) {
      check_webhook_secret(checkup, check, *settings.secret);
    }
    if (settings.signing_key) {
      check_signing_key(checkup, check, *settings.signing_key);
    }
    if (const auto token = settings.token ? read_secret(*settings.token) : ""; !token) {
      checkup.add(Health::failed, check, token.error(),
                  "put there an access token of the account that Troupe is to act as");
      continue;
    }
    const auto api = forges::driver_of(settings.type).connect(settings);
    const auto named = named_repositories(checkup.config, forge);
    bool works = true;
    for (const auto& finding : api->check(named)) {
      add_forge_finding(checkup, forge, finding);
      works = works && finding.ok;
    }
    auto repositories = check_globs(checkup, forge, *api);
    for (const auto& name : named) {
      repositories.push_back({name});
    }
    if (works) {
      rehearse_runs(checkup, forge, *api, repositories);
    }
    if (works || settings.author) {
      check_author(checkup, check, settings, *api, {named.empty() ? "" : named.front()});
    }
  }
}

}  // namespace troupe::setup
