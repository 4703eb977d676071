#include "drivers/forges/azure/iterations.hpp"

#include "drivers/forges/azure/azure.hpp"

namespace troupe::forges::azure {

ForgeResult<std::vector<Iteration>> list_iterations(const Project& project, const Subject& pull) {
  return project.main.get(project.path_of(pull, "/iterations"), [](const Field& answer) {
    std::vector<Iteration> iterations;
    for (const auto& iteration : answer["value"].items()) {
      const auto pusher = iteration["push"]["pushedBy"];
      iterations.push_back({.id = iteration["id"].number(),
                            .commit = iteration["sourceRefCommit"]["commitId"].text_or_empty(),
                            .time = parse_time(iteration["createdDate"].text_or_empty()),
                            .pusher = read_person(pusher ? pusher : iteration["author"]),
                            .is_retarget = iteration["reason"].text_or_empty() == "retarget"});
    }
    return iterations;
  });
}

ForgeResult<std::optional<std::int64_t>> iteration_at(const Project& project, const Subject& pull,
                                                      const std::string& commit) {
  return list_iterations(project, pull).map([&](const std::vector<Iteration>& iterations) {
    std::optional<std::int64_t> id;
    for (const auto& iteration : iterations) {
      if (iteration.commit == commit) {
        id = iteration.id;
      }
    }
    return id;
  });
}

// Whoever changes the target has not pushed the commit.
ForgeResult<std::optional<Person>> find_pusher(const Project& project, const Subject& pull,
                                               const std::string& commit) {
  return list_iterations(project, pull).map([&](const std::vector<Iteration>& iterations) {
    std::optional<Person> pusher;
    for (const auto& iteration : iterations) {
      if (iteration.commit == commit && !iteration.is_retarget) {
        pusher = iteration.pusher;
      }
    }
    return pusher;
  });
}

}  // namespace troupe::forges::azure
