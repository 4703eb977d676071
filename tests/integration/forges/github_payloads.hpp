#pragma once

#include <string>
#include <vector>

#include "drivers/json.hpp"

// Returns the least that GitHub and Gitea send.
namespace troupe::forges::github {

inline Json issue_payload(const std::string& action, const std::vector<std::string>& labels = {},
                          const std::string& time = "2024-05-01T10:30:00Z") {
  auto payload = Json::parse(R"({
    "repository": {"full_name": "owner/garden"},
    "sender": {"id": 1, "login": "owner"},
    "issue": {"number": 7, "title": "Weeds", "body": null, "labels": [],
              "user": {"id": 1, "login": "owner"}, "created_at": "2024-05-01T10:00:00Z"}})");
  payload["action"] = action;
  payload["issue"]["updated_at"] = time;
  for (const auto& label : labels) {
    payload["issue"]["labels"].push_back({{"name", label}});
  }
  return payload;
}

inline Json pull_payload(const std::string& action) {
  auto payload = issue_payload(action);
  auto& pull = payload["pull_request"] = payload["issue"];
  pull["base"] = {{"ref", "main"}, {"repo", payload["repository"]}};
  pull["head"] = {{"ref", "weed"}, {"repo", payload["repository"]}, {"sha", std::string(40, 'a')}};
  payload.erase("issue");
  return payload;
}

}  // namespace troupe::forges::github
