#include "drivers/forges/gitlab/members.hpp"

#include <fmt/core.h>

#include "drivers/forges/gitlab/paths.hpp"

namespace troupe::forges::gitlab {
namespace {

// GitLab lists an expired member until its nightly job has run.
std::int64_t read_role(const Field& member) {
  const auto day = [](const std::string& time) { return time.substr(0, time.find('T')); };
  const auto expiry = day(member["expires_at"].text_or_empty());
  const bool counts = (!member["state"] || member["state"].text() == "active") &&
                      member["membership_state"].text_or_empty() != "awaiting" &&
                      (expiry.empty() || expiry > day(format_instant(wall_time())));
  return counts ? member["access_level"].number() : 0;
}

}  // namespace

ForgeResult<std::int64_t> role_of(const Rest& rest, const RepositoryRef& project,
                                  const Person& person) {
  auto role = rest.get(path_of(project) + "/members/all/" + url_encoded(person.id), read_role);
  if (role || role.error().kind != ForgeError::Kind::absent) {
    return role;
  }
  if (role.error().message.ends_with("Project Not Found")) {
    return forge_error(
        ForgeError::Kind::denied,
        fmt::format("the token cannot see {}; make its user a Developer there", project.full_name));
  }
  return 0;
}

ForgeResult<bool> KnownBots::is_bot(const Rest& rest, const Person& person) {
  if (person.is_bot) {
    return true;
  }
  if (const std::scoped_lock lock(mutex_); by_id_.contains(person.id)) {
    return by_id_.at(person.id);
  }
  const auto answer = rest.get("/users/" + url_encoded(person.id),
                               [](const Field& user) { return user["bot"].flag(); });
  if (!answer) {
    return answer.error().kind == ForgeError::Kind::absent ? ForgeResult<bool>(false) : answer;
  }
  const std::scoped_lock lock(mutex_);
  if (by_id_.size() >= max_users) {
    by_id_.clear();
  }
  by_id_[person.id] = *answer;
  return *answer;
}

}  // namespace troupe::forges::gitlab
