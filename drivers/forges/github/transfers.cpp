#include "drivers/forges/github/transfers.hpp"

#include "drivers/forges/github/dialect.hpp"
#include "drivers/forges/github/dialect_api.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::github {

RepositoryRef repository_of(const Field& issue) {
  constexpr std::string_view lead = "/repos/";
  const auto url = issue["repository_url"].text();
  const auto start = url.find(lead);
  const auto name = start == std::string::npos ? std::string() : url.substr(start + lead.size());
  const auto slash = name.find('/');
  if (slash == std::string::npos || !reading::is_word(name.substr(0, slash), "-_") ||
      !reading::is_word(name.substr(slash + 1), "-_.") || name.ends_with("/.") ||
      name.ends_with("/..")) {
    issue["repository_url"].reject("the address of a repository");
  }
  return {name};
}

ForgeResult<RepositoryRef> present_name(const Rest& rest, const RepositoryRef& repository) {
  return rest.get(path_of(repository), read_repository);
}

ForgeResult<Subject> present_place(const Rest& rest, const Subject& issue) {
  return rest.get(path_of(issue), [&](const Field& found) {
    return Subject{repository_of(found), issue.kind, found["number"].number()};
  });
}

}  // namespace troupe::forges::github
