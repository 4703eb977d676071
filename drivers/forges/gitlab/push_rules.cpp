#include "drivers/forges/gitlab/push_rules.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>

#include <boost/regex.hpp>
#include <fmt/core.h>

#include "drivers/forges/gitlab/paths.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::gitlab {
namespace {

// GitLab's patterns are RE2's, of which nearly all mean the same in Perl's syntax.
std::optional<bool> has_match(const std::string& pattern, const std::string& text) {
  try {
    return boost::regex_search(text,
                               boost::regex(pattern, boost::regex::perl | boost::regex::no_mod_s));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

struct Profile {
  std::string name;
  bool has_address = false;  // The author's address is a verified one of this user.
};

ForgeResult<Profile> read_profile(const Rest& rest, const std::string& address) {
  const auto wanted = reading::lower_case(address);
  const auto is_it = [&](const Field& email) {
    return reading::lower_case(email.text_or_empty()) == wanted;
  };
  auto profile = rest.get("/user", [&](const Field& user) {
    const bool is_private =
        wanted.starts_with(user["id"].id() + '-') && wanted.find("noreply") != std::string::npos;
    return Profile{user["name"].text_or_empty(),
                   is_private || is_it(user["email"]) || is_it(user["commit_email"])};
  });
  if (!profile || profile->has_address) {
    return profile;
  }
  const auto is_verified = [&](const Field& entry) {
    return entry["confirmed_at"] && is_it(entry["email"]);
  };
  return rest.get("/user/emails?per_page=100", [&](const Field& entries) {
    return Profile{profile->name, std::ranges::any_of(entries.items(), is_verified)};
  });
}

class PushRuleCheck {
 public:
  PushRuleCheck(const Field& rules, const Rehearsal& rehearsal)
      : rules_(rules), rehearsal_(rehearsal) {}

  std::vector<Finding> findings(const Rest& rest) && {
    for (const auto& branch : rehearsal_.branches) {
      require_match("branch_name_regex", "the branch", branch, "let the pattern allow it");
    }
    check_commit();
    if (rehearsal_.author) {
      check_author(rest, *rehearsal_.author);
    }
    return std::move(findings_);
  }

 private:
  enum class Refusal : std::uint8_t { certain, possible };

  void add(Refusal refusal, const std::string& what, std::string_view remedy) {
    const bool is_note = refusal == Refusal::possible;
    findings_.push_back({is_note,
                         fmt::format("a push rule of {} {} {}; {}", rehearsal_.repository.full_name,
                                     is_note ? "may refuse" : "refuses", what, remedy),
                         is_note});
  }

  void require_match(std::string_view key, std::string_view what, const std::string& text,
                     std::string_view remedy) {
    const auto pattern = rules_[key].text_or_empty();
    if (const auto matches = pattern.empty() ? true : has_match(pattern, text); matches != true) {
      add(matches.has_value() ? Refusal::certain : Refusal::possible,
          fmt::format("{} {}, which must match {}", what, text, pattern), remedy);
    }
  }

  // Jobs write their own messages, so a typical one proves nothing.
  void check_commit() {
    const auto& message = rehearsal_.message;
    if (const auto pattern = rules_["commit_message_regex"].text_or_empty();
        !pattern.empty() && has_match(pattern, message) != true) {
      add(Refusal::possible, "a job's commit message, which must match " + pattern,
          "say so in the flow");
    }
    if (const auto pattern = rules_["commit_message_negative_regex"].text_or_empty();
        !pattern.empty() && has_match(pattern, message) != false) {
      add(Refusal::possible, "a job's commit message, which must not match " + pattern,
          "say so in the flow");
    }
    if (rules_["reject_unsigned_commits"].flag() && !rehearsal_.is_signed) {
      add(Refusal::certain, "unsigned commits", "set `signingKey`");
    }
    if (rules_["reject_non_dco_commits"].flag() &&
        message.find("Signed-off-by:") == std::string::npos) {
      add(Refusal::certain, "commits that are not signed off", "set `signoff`");
    }
  }

  // The author of a run's commits is their committer too.
  void check_author(const Rest& rest, const Author& author) {
    constexpr std::string_view remedy = "change `author`, or leave it out";
    require_match("author_email_regex", "the address", author.email, "set `author`");
    const auto profile = read_profile(rest, author.email);
    const auto refusal = profile ? Refusal::certain : Refusal::possible;
    const auto user = profile.value_or(Profile());
    if (!user.has_address && rules_["commit_committer_check"].flag()) {
      add(refusal, author.email + ", which must be a verified address of the token's user", remedy);
    } else if (!user.has_address && rules_["member_check"].flag()) {
      add(Refusal::possible, author.email + ", which must be the address of a GitLab user", remedy);
    }
    if (user.name != author.name && rules_["commit_committer_name_check"].flag()) {
      add(refusal, author.name + ", which must be the name of the token's user", remedy);
    }
  }

  const Field& rules_;
  const Rehearsal& rehearsal_;
  std::vector<Finding> findings_;
};

}  // namespace

// An edition without push rules answers 404, and a project without any answers `null`.
std::vector<Finding> check_push_rules(const Rest& rest, const Rehearsal& rehearsal) {
  const auto findings =
      rest.get(path_of(rehearsal.repository) + "/push_rule", [&](const Field& rules) {
        return !rules || rules.is_text() ? std::vector<Finding>()
                                         : PushRuleCheck(rules, rehearsal).findings(rest);
      });
  if (findings || findings.error().kind == ForgeError::Kind::absent) {
    return findings.value_or(std::vector<Finding>());
  }
  return {
      {true, why_unchecked("push rules", rehearsal.repository.full_name, findings.error()), true}};
}

std::string why_unchecked(std::string_view settings, const std::string& project,
                          const ForgeError& error) {
  return fmt::format(
      "the {} of {} were not checked: {}", settings, project,
      error.kind == ForgeError::Kind::denied ? "only a Maintainer may read them" : error.message);
}

}  // namespace troupe::forges::gitlab
