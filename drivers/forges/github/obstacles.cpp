#include "drivers/forges/github/obstacles.hpp"

#include <algorithm>
#include <cstdint>
#include <regex>

#include <fmt/core.h>

#include "drivers/forges/github/dialect_api.hpp"

namespace troupe::forges::github {
namespace {

struct Objection {
  std::string what;  // This follows "a ruleset", and is followed by the branch.
  std::string remedy = "let Troupe bypass it, or exclude the branch";
  bool is_certain = true;
};

// GitHub's regular expressions are RE2's, so some cannot be tried here.
std::optional<bool> fits_pattern(const Field& parameters, const std::string& text) {
  const auto pattern = parameters["pattern"].text();
  const auto test = parameters["operator"].text();
  if (test == "starts_with") {
    return text.starts_with(pattern);
  }
  if (test == "ends_with") {
    return text.ends_with(pattern);
  }
  if (test == "contains") {
    return text.find(pattern) != std::string::npos;
  }
  try {
    return std::regex_search(text, std::regex(pattern));
  } catch (const std::regex_error&) {
    return std::nullopt;
  }
}

std::optional<Objection> unless_it_fits(const Field& parameters, const std::string& text,
                                        Objection objection) {
  const auto fits = fits_pattern(parameters, text);
  const bool is_negated = parameters["negate"].flag();
  if (fits && *fits != is_negated) {
    return std::nullopt;
  }
  objection.what = fmt::format("{} ({}{} `{}`) on", objection.what, is_negated ? "not " : "",
                               parameters["operator"].text(), parameters["pattern"].text());
  objection.is_certain = objection.is_certain && fits.has_value();
  return objection;
}

std::optional<Objection> objection_to_texts(const Field& rule, const std::string& branch,
                                            const Rehearsal& rehearsal) {
  const auto type = rule["type"].text();
  const auto parameters = rule["parameters"];
  if (type == "branch_name_pattern") {
    return unless_it_fits(parameters, branch, {"wants another name"});
  }
  if (type == "commit_message_pattern") {  // A job can write messages that fit.
    return unless_it_fits(
        parameters, rehearsal.message,
        {"limits commit messages",
         "have the flow commit with such messages, or let Troupe bypass it", false});
  }
  if (rehearsal.author &&
      (type == "commit_author_email_pattern" || type == "committer_email_pattern")) {
    const auto& email = rehearsal.author->email;
    return unless_it_fits(parameters, email, {"refuses commits by " + email, "set `author`"});
  }
  return std::nullopt;
}

std::optional<Objection> objection_of(const Field& rule, const std::string& branch,
                                      const Rehearsal& rehearsal) {
  const auto type = rule["type"].text();
  if (type == "creation") {
    return Objection{"forbids creating"};
  }
  if (type == "update" || type == "pull_request") {
    return Objection{"forbids further pushes to"};
  }
  if (type == "required_status_checks" || type == "workflows") {
    return Objection{.what = "wants checks to pass before a push to",
                     .is_certain = !rule["parameters"]["do_not_enforce_on_create"].flag()};
  }
  if (type == "required_signatures" && !rehearsal.is_signed) {
    return Objection{"refuses unsigned commits on", "set `signingKey`"};
  }
  return objection_to_texts(rule, branch, rehearsal);
}

// The list of a branch's rules does not say who may bypass them, but the ruleset does.
std::optional<bool> may_bypass(const Rest& rest, const RepositoryRef& repository,
                               const Field& rule) {
  if (!rule["ruleset_id"]) {
    return std::nullopt;
  }
  const auto when =
      rest.get(fmt::format("{}/rulesets/{}", path_of(repository), rule["ruleset_id"].number()),
               [](const Field& ruleset) { return ruleset["current_user_can_bypass"].text(); });
  return when ? std::optional(*when == "always" || *when == "exempt") : std::nullopt;
}

std::optional<Finding> judge_rule(const Rest& rest, const Field& rule, const std::string& branch,
                                  const Rehearsal& rehearsal) {
  const auto objection = objection_of(rule, branch, rehearsal);
  if (!objection) {
    return std::nullopt;
  }
  const auto bypasses = may_bypass(rest, rehearsal.repository, rule);
  if (bypasses.value_or(false)) {
    return std::nullopt;
  }
  const bool is_in_doubt = !objection->is_certain || !bypasses.has_value();
  return Finding{is_in_doubt,
                 fmt::format("a ruleset of {} {} {}; {}", rehearsal.repository.full_name,
                             objection->what, branch, objection->remedy),
                 is_in_doubt};
}

// A delivery also fails while the node is down, so this is only a note.
std::optional<Finding> note_on_delivery(const std::string& hook, const Field& status,
                                        const Field& words) {
  if (!status || status.number() / 100 == 2) {
    return std::nullopt;
  }
  return Finding{true,
                 fmt::format("the last delivery of {} failed ({} {}); if the node was up, check "
                             "the webhook's address and secret",
                             hook, status.number(), words.text_or_empty()),
                 true};
}

}  // namespace

std::vector<Finding> check_rulesets(const Rest& rest, const Rehearsal& rehearsal) {
  std::vector<Finding> findings;
  for (const auto& branch : rehearsal.branches) {
    auto judged =
        rest.list(fmt::format("{}/rules/branches/{}?per_page=100", path_of(rehearsal.repository),
                              url_encoded(branch)),
                  [&](const Field& rule) { return judge_rule(rest, rule, branch, rehearsal); });
    for (auto& finding : std::move(judged).value_or(std::vector<std::optional<Finding>>())) {
      if (finding) {
        findings.push_back(std::move(*finding));
      }
    }
  }
  return findings;
}

// An organisation's webhook may serve the repository, so none at all is no fault.
std::optional<Finding> check_repository_hooks(const Rest& rest, const Rehearsal& rehearsal) {
  const auto name = "the webhook of " + rehearsal.repository.full_name;
  const auto judge_hooks = [&](const Field& hooks) {
    std::optional<Finding> finding;
    for (const auto& hook : hooks.list()) {
      if (!hook["config"]["url"].text_or_empty().ends_with(rehearsal.webhook_path)) {
        continue;
      }
      if (hook["active"].flag()) {
        return note_on_delivery(name, hook["last_response"]["code"],
                                hook["last_response"]["message"]);
      }
      finding = {false, name + " is switched off; tick Active in its settings"};
    }
    return finding;
  };
  return rest.get(path_of(rehearsal.repository) + "/hooks?per_page=100", judge_hooks)
      .value_or(std::nullopt);
}

std::optional<Finding> check_app_hook(const Rest& app) {
  const auto judge_newest = [](const Field& listed) {
    const auto deliveries = listed.list();
    return deliveries.empty() ? std::nullopt
                              : note_on_delivery("the App's webhook", deliveries[0]["status_code"],
                                                 deliveries[0]["status"]);
  };
  return app.get("/app/hook/deliveries?per_page=1", judge_newest).value_or(std::nullopt);
}

}  // namespace troupe::forges::github
