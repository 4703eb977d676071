#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "drivers/forges/rest.hpp"

// These types find and call an organisation's APIs.
namespace troupe::forges::azure {

// Returns the organisation's name, or an empty text unless the URL is one of the cloud's.
std::string organisation_in(std::string_view url);

// Tells whether the URL is the cloud's own, without an organisation.
bool is_bare_cloud(std::string_view url);

struct Roots {
  std::string main;
  std::string graph;
};

// `url` is the config's. `organisation` counts only where that is the bare cloud.
ForgeResult<Roots> roots_of(const std::string& url, const std::string& organisation);

class Service {
 public:
  Service(std::string root, const std::string& token);

  template <class Read>
  ForgeResult<std::invoke_result_t<Read, Field>> ask(const Call& call, Read read) const {
    return send(call).and_then([&](const auto& answer) { return rest_.take(call, answer, read); });
  }

  template <class Read>
  auto get(std::string path, Read read) const {
    return ask({.path = std::move(path)}, read);
  }

  // Sends a call whose answer matters only for its status.
  ForgeResult<Done> tell(const Call& call) const;

  // Sends a JSON Patch for a work item. A clash with another person's change is transient.
  template <class Read>
  ForgeResult<std::invoke_result_t<Read, Field>> patch(const Call& call, Read read) const {
    return send_patch(call).and_then(
        [&](const auto& answer) { return rest_.take(call, answer, read); });
  }

  ForgeResult<std::string> download(const std::string& path, Credentials credentials) const {
    return rest_.download(path, credentials);
  }

  // Follows continuation tokens, until `visit` returns false.
  ForgeResult<void> each_page(const std::string& path,
                              const std::function<bool(const Field&)>& visit) const;

 private:
  ForgeResult<http::WebResponse> send(const Call& call) const;
  ForgeResult<http::WebResponse> send_patch(const Call& call) const;

  Rest rest_;
};

// A project, as one piece of work reaches it.
struct Project {
  static ForgeResult<Project> of(const Forge& settings, const RepositoryRef& repository);

  // These three paths start at the root of `main`.
  std::string path() const;
  std::string git_path() const;
  std::string path_of(const Subject& subject) const;

  // The path is that of a part of the subject, such as "/threads". More of a query may follow it.
  std::string path_of(const Subject& subject, std::string_view part) const;

  std::string repository_url() const;  // Both git and people use this address.

  std::string root;
  std::string authorization;
  Service main;
  Service graph;
  std::string id;  // The id is empty if only the project's name is known.
  std::string name;
  std::string repository;
};

// Asks the forge, unless the locator has told.
ForgeResult<std::string> id_of(const Project& project);

// Names the repository as its webhooks do.
RepositoryRef read_repository(const Project& project, const Field& repository);

}  // namespace troupe::forges::azure
