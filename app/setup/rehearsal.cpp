#include "app/setup/rehearsal.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "config/forge_terms.hpp"
#include "config/triggers/kind.hpp"
#include "drivers/http/web.hpp"

namespace troupe::setup {
namespace {

// This says what the forge's rules ask of one repository.
struct RuleNeeds {
  bool hears_events = false;
  bool reads_ci = false;
  std::set<std::string> branches;
};

RuleNeeds needs_in(const RepositoryRef& repository, const ForgeName& forge, const Config& config) {
  const auto has_it = [&](const std::string& glob) {
    return matches_repository(glob, repository.full_name);
  };
  RuleNeeds needs;
  for (const auto& rule : config.triggers) {
    if (rule.forge_name() != forge) {
      continue;
    }
    if (rule.forge &&
        (rule.forge->repos.empty() || std::ranges::any_of(rule.forge->repos, has_it))) {
      needs.hears_events = true;
      needs.reads_ci = needs.reads_ci || std::get<EventRule>(rule.on).kind->event == EventType::ci;
      if (rule.forge->publish == Publish::changes) {
        needs.branches.insert(issue_branch({repository, SubjectKind::issue, 1}));
      }
    } else if (rule.repositories && std::ranges::any_of(rule.repositories->patterns, has_it) &&
               rule.repositories->each.publish == Publish::changes) {
      needs.branches.insert("troupe/" + rule.id);
    }
  }
  return needs;
}

class Rehearser {
 public:
  Rehearser(const Checkup& checkup, const ForgeName& forge, forges::Api& api,
            RepositoryRef repository)
      : checkup_(checkup), forge_(forge), api_(api), repository_(std::move(repository)) {}

  void run() {
    const auto mirror =
        mirror_of({forge_, repository_}, api_, checkup_.host, checkup_.config.state);
    const auto head = mirror.and_then(repositories::default_head);
    note("fetch", head);
    note("list pull requests", api_.items(repository_, {SubjectKind::pull_request, true, 1}));
    if (mirror && !needs_.branches.empty()) {
      note("push", begin_push(mirror->remote));
    }
    if (head && needs_.reads_ci) {
      note("read CI", api_.checks(repository_, head->commit));
    }
    if (needs_.hears_events && settings_.poll) {
      note("poll", try_a_poll());
    }
    if (!done_.empty()) {
      checkup_.add(
          Health::ok, forge_.text,
          fmt::format("in {} the token can {}", repository_.full_name, fmt::join(done_, ", ")));
    }
    for (const auto& finding : api_.obstacles(rehearsal())) {
      add_forge_finding(checkup_, forge_, finding);
    }
  }

 private:
  template <class T>
  void note(const char* deed, const ForgeResult<T>& answer) {
    if (answer) {
      done_.emplace_back(deed);
    } else {
      checkup_.add(Health::failed, forge_.text,
                   fmt::format("Troupe cannot {} in {}: {}", deed, repository_.full_name,
                               answer.error().message));
    }
  }

  // A git server checks the right to push before it lists its branches for a push.
  static ForgeResult<Done> begin_push(const Remote& remote) {
    const auto answer = http::fetch({.url = remote.url + "/info/refs?service=git-receive-pack",
                                     .headers = {{"Authorization", remote.authorization}}});
    if (answer && answer->status == 200) {
      return Done{};
    }
    return tl::unexpected(ForgeError{
        .message = answer ? fmt::format("the git server answered {}; give the token the right to "
                                        "write the repository's contents",
                                        answer->status)
                          : answer.error().message});
  }

  ForgeResult<Done> try_a_poll() {
    auto places = std::vector{repository_};
    if (terms_of(settings_.type).issues_in_projects) {
      places.push_back({glob_owner(repository_.full_name), repository_.locator});
    }
    for (const auto& place : places) {
      const auto read =
          api_.updates(place, wall_time() - std::chrono::days(1))
              .and_then([&](const std::vector<forges::Update>& updates) {
                return updates.empty() ? forges::Timeline{} : api_.timeline(updates.front());
              });
      if (!read) {
        return failure_of(read);
      }
    }
    return Done{};
  }

  forges::Rehearsal rehearsal() {
    forges::Rehearsal plan{
        .repository = repository_,
        .branches = {needs_.branches.begin(), needs_.branches.end()},
        .author = settings_.author,
        .message = "Fix the reported fault",
        .is_signed = settings_.signing_key.has_value(),
        .webhook_path = settings_.secret && needs_.hears_events ? "/webhooks/" + forge_.text : ""};
    if (const auto account = plan.author ? *plan.author : api_.account(repository_)) {
      plan.author = *account;
      plan.message += settings_.signoff
                          ? fmt::format("\n\nSigned-off-by: {} <{}>", account->name, account->email)
                          : "";
    }
    return plan;
  }

  const Checkup& checkup_;
  const ForgeName& forge_;
  forges::Api& api_;
  RepositoryRef repository_;
  const Forge& settings_ = checkup_.config.forges.at(forge_);
  RuleNeeds needs_ = needs_in(repository_, forge_, checkup_.config);
  std::vector<std::string> done_;
};

}  // namespace

void add_forge_finding(const Checkup& checkup, const ForgeName& forge,
                       const forges::Finding& finding) {
  const auto if_ok = finding.is_note ? Health::note : Health::ok;
  checkup.add(finding.ok ? if_ok : Health::failed, forge.text, finding.message);
}

void rehearse_runs(const Checkup& checkup, const ForgeName& forge, forges::Api& api,
                   const std::vector<RepositoryRef>& repositories) {
  std::set<std::string> seen;
  for (const auto& repository : repositories) {
    if (seen.insert(folded_name(repository.full_name)).second) {
      Rehearser(checkup, forge, api, repository).run();
    }
  }
}

}  // namespace troupe::setup
