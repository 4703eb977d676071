#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fnmatch.h>

#include "drivers/forges/azure/checkup.hpp"

namespace troupe::forges::azure {
namespace {

using Findings = std::vector<Finding>;

// An ObstacleFinder looks at the policies and the service hooks of one repository.
class ObstacleFinder {
 public:
  ObstacleFinder(const Project& project, const Rehearsal& rehearsal, const Field& repository)
      : project_(project),
        rehearsal_(rehearsal),
        id_(repository["id"].text()),
        project_id_(repository["project"]["id"].text()) {}

  Findings find() && {
    for (const auto& branch : rehearsal_.branches) {
      check_branch(branch);
    }
    if (!rehearsal_.branches.empty()) {
      each_blocking_policy("", [&](const Field& policy) { check_author(policy["settings"]); });
    }
    if (!rehearsal_.webhook_path.empty()) {
      check_hooks();
    }
    return std::move(findings_);
  }

 private:
  // Azure lists the policies that apply, also those that the project sets for all repositories.
  void each_blocking_policy(const std::string& query,
                            const std::function<void(const Field&)>& visit) {
    const auto path =
        fmt::format("{}/_apis/git/policy/configurations?api-version=7.1&repositoryId={}{}",
                    project_.path(), url_encoded(id_), query);
    const auto listed = project_.main.each_page(path, [&](const Field& page) {
      for (const auto& policy : page["value"].items()) {
        if (policy["isEnabled"].flag() && policy["isBlocking"].flag() &&
            !policy["isDeleted"].flag()) {
          visit(policy);
        }
      }
      return true;
    });
    if (!listed) {
      findings_.push_back({true,
                           fmt::format("a policy of {} may refuse the push, since they cannot be "
                                       "read: {}",
                                       name_, listed.error().message),
                           true});
    }
  }

  // A branch with any required policy takes changes only through pull requests.
  void check_branch(const std::string& branch) {
    const auto is_for_branches = [](const Field& scope) {
      return !scope["refName"].text_or_empty().empty();
    };
    std::set<std::string> policies;
    each_blocking_policy("&refName=" + url_encoded("refs/heads/" + branch), [&](const Field& it) {
      if (std::ranges::any_of(it["settings"]["scope"].items(), is_for_branches)) {
        policies.insert(it["type"]["displayName"].text_or_empty());
      }
    });
    if (!policies.empty()) {
      findings_.push_back(
          {false, fmt::format("{} refuses pushes to {}, which has a required branch "
                              "policy ({}); make that optional, or narrow it",
                              name_, branch, fmt::join(policies, ", "))});
    }
  }

  // Azure says that the order of the patterns counts, but not how. So where one pattern admits the
  // address and another excludes it, the outcome is open.
  void check_author(const Field& settings) {
    const auto patterns = settings["authorEmailPatterns"].items();
    if (patterns.empty() || !rehearsal_.author) {
      return;
    }
    const auto& email = rehearsal_.author->email;
    bool admits_some = false;
    bool is_admitted = false;
    bool is_excluded = false;
    for (const auto& pattern : patterns) {
      const auto text = pattern.text();
      const bool excludes = text.starts_with('!');
      const bool matches =
          fnmatch(text.substr(excludes ? 1 : 0).c_str(), email.c_str(), FNM_CASEFOLD) == 0;
      admits_some = admits_some || !excludes;
      (excludes ? is_excluded : is_admitted) |= matches;
    }
    if (is_excluded || (admits_some && !is_admitted)) {
      findings_.push_back({is_admitted,
                           fmt::format("the commit author email policy of {} {} commits from {}; "
                                       "add that address to it, or set `author`",
                                       name_, is_admitted ? "may refuse" : "refuses", email),
                           is_admitted});
    }
  }

  [[nodiscard]] bool serves_troupe(const Field& hook) const {
    const auto filter = hook["publisherInputs"];
    const auto repository = filter["repository"].text_or_empty();
    return hook["consumerInputs"]["url"].text_or_empty().ends_with(rehearsal_.webhook_path) &&
           filter["projectId"].text_or_empty() == project_id_ &&
           (repository.empty() || repository == id_);
  }

  // Each event has a subscription of its own. One on probation loses new events too. Only a
  // project's administrators see subscriptions, so seeing none is no fault.
  void check_hooks() {
    const auto read = [&](const Field& answer) {
      std::map<std::string, std::set<std::string>> by_event;
      for (const auto& hook : answer["value"].items()) {
        if (serves_troupe(hook)) {
          by_event[hook["eventType"].text()].insert(hook["status"] ? hook["status"].text()
                                                                   : "enabled");
        }
      }
      return by_event;
    };
    const auto hooks =
        project_.main.get("/_apis/hooks/subscriptions?api-version=7.1&consumerId=webHooks", read);
    for (const auto& [event, states] : hooks.value_or(decltype(hooks)::value_type())) {
      if (!states.contains("enabled")) {
        findings_.push_back(
            {false, fmt::format("the service hook for {} in {} is switched off ({}); "
                                "enable it under Project settings > Service hooks",
                                event, project_.name, fmt::join(states, ", "))});
      }
    }
  }

  const Project& project_;
  const Rehearsal& rehearsal_;
  const std::string& name_ = rehearsal_.repository.full_name;
  std::string id_;
  std::string project_id_;
  Findings findings_;
};

}  // namespace

// `check_token` reports a repository that cannot be read.
std::vector<Finding> find_obstacles(const Project& project, const Rehearsal& rehearsal) {
  auto finder = project.main.get(project.git_path() + "?api-version=7.1", [&](const Field& found) {
    return ObstacleFinder(project, rehearsal, found);
  });
  return finder ? std::move(*finder).find() : Findings();
}

}  // namespace troupe::forges::azure
