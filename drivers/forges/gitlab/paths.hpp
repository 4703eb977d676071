#pragma once

#include <string>

#include "messages/forge.hpp"

// These paths start at the API's root.
namespace troupe::forges::gitlab {

std::string path_of(const RepositoryRef& project);
std::string path_of(const RepositoryRef& project, SubjectKind kind);
std::string path_of(const Subject& subject);
std::string commit_path(const RepositoryRef& project, const std::string& commit);

}  // namespace troupe::forges::gitlab
