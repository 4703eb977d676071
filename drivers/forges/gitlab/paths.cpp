#include "drivers/forges/gitlab/paths.hpp"

#include <fmt/core.h>

#include "drivers/http/url_encoding.hpp"

namespace troupe::forges::gitlab {

std::string path_of(const RepositoryRef& project) {
  return "/projects/" +
         http::url_encoded(project.locator.empty() ? project.full_name : project.locator);
}

std::string path_of(const RepositoryRef& project, SubjectKind kind) {
  return path_of(project) + (kind == SubjectKind::issue ? "/issues" : "/merge_requests");
}

std::string path_of(const Subject& subject) {
  return fmt::format("{}/{}", path_of(subject.repository, subject.kind), subject.number);
}

std::string commit_path(const RepositoryRef& project, const std::string& commit) {
  return path_of(project) + "/repository/commits/" + http::url_encoded(commit);
}

}  // namespace troupe::forges::gitlab
