#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/forges/azure/organisation.hpp"

// Azure notes each vote, change of status and publication of a pull request in a thread of its own.
namespace troupe::forges::azure {

// A Deed is something that a person has done to a pull request.
struct Deed {
  SubjectChange change = SubjectChange::other;
  std::string action;
  std::string identity;
  std::optional<Instant> time;
  std::optional<Person> actor;
  std::string display_name;
  std::string commit;
  std::optional<Review> vote;
};

// Reads the deeds in a list of threads, oldest first.
std::vector<Deed> read_deeds(const Field& threads);
ForgeResult<std::vector<Deed>> noted_deeds(const Project& project, const Subject& pull);

}  // namespace troupe::forges::azure
