#include "drivers/forges/azure/organisation.hpp"

#include <fmt/core.h>

#include "drivers/forges/proof.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

using Kind = ForgeError::Kind;

constexpr std::string_view cloud = "https://dev.azure.com";

// Splits the text at its first slash.
std::pair<std::string, std::string> halves(const std::string& text) {
  const auto slash = text.find('/');
  return {text.substr(0, slash), slash == std::string::npos ? "" : text.substr(slash + 1)};
}

}  // namespace

std::string organisation_in(std::string_view url) {
  constexpr std::string_view old_domain = ".visualstudio.com";
  const auto lower = reading::lower_case(url);
  const auto parts = reading::split(lower, '/');  // The host is the third part.
  std::string_view name;
  if (parts.size() > 3 && parts[2] == "dev.azure.com") {
    name = parts[3];
  } else if (parts.size() > 2 && parts[2].ends_with(old_domain)) {
    name = parts[2].substr(0, parts[2].size() - old_domain.size());
  }
  return reading::is_word(name, "-_") ? std::string(name) : "";
}

bool is_bare_cloud(std::string_view url) { return reading::lower_case(url) == cloud; }

ForgeResult<Roots> roots_of(const std::string& url, const std::string& organisation) {
  const bool is_bare = is_bare_cloud(url);
  if (is_bare && !reading::is_word(organisation, "-_")) {
    return forge_error(Kind::denied,
                       fmt::format("the organisation is not known; set url to {}/NAME", cloud));
  }
  const auto main = is_bare ? fmt::format("{}/{}", cloud, organisation) : url;
  const auto name = organisation_in(main);
  return Roots{main, name.empty() ? main : "https://vssps.dev.azure.com/" + name};
}

Service::Service(std::string root, const std::string& token)
    : rest_{std::move(root),
            {{"Authorization", basic_authorization("", token)},
             {"X-TFS-FedAuthRedirect", "Suppress"}},
            token} {}

ForgeResult<http::WebResponse> Service::send(const Call& call) const {
  auto answer = rest_.send(call);
  if (answer && (answer->status == 203 || answer->status == 302 || answer->status == 401)) {
    return forge_error(
        Kind::denied,
        fmt::format("{} {} was answered with {}, a request to sign in: the token is "
                    "wrong, has expired, or lacks a scope",
                    call.method, call.path.substr(0, call.path.find('?')), answer->status));
  }
  if (answer && answer->status == 204) {  // This answers for a build that has no timeline.
    answer->body = "{}";
  }
  return answer;
}

ForgeResult<Done> Service::tell(const Call& call) const {
  return send(call).and_then([&](const http::WebResponse& answer) -> ForgeResult<Done> {
    if (answer.status / 100 != 2) {
      return tl::unexpected(rest_.error_of(call, answer));
    }
    return Done{};
  });
}

ForgeResult<http::WebResponse> Service::send_patch(const Call& call) const {
  auto service = *this;
  service.rest_.headers["Content-Type"] = "application/json-patch+json";
  auto answer = service.send(call);
  if (answer && (answer->status == 409 || answer->status == 412)) {
    return forge_error(Kind::transient, rest_.error_of(call, *answer).message);
  }
  return answer;
}

ForgeResult<void> Service::each_page(const std::string& path,
                                     const std::function<bool(const Field&)>& visit) const {
  Call call{.path = path};
  for (int page = 0; page < max_pages; ++page) {
    const auto next = send(call).and_then([&](const http::WebResponse& answer) {
      return rest_.take(call, answer, [&](const Field& json) {
        const auto token = json["continuationToken"];
        if (!visit(json)) {
          return std::string();
        }
        return token ? token.text() : header_of(answer.headers, "x-ms-continuationtoken");
      });
    });
    if (!next || next->empty()) {
      return next.map([](const std::string& /*token*/) {});
    }
    call.path = path + "&continuationToken=" + url_encoded(*next);
  }
  return forge_error(Kind::refused, fmt::format("{} has over {} pages", path, max_pages));
}

ForgeResult<Project> Project::of(const Forge& settings, const RepositoryRef& repository) {
  const auto place = halves(repository.locator);
  const auto names = halves(repository.full_name);
  return roots_of(settings.url, place.first).and_then([&](const Roots& roots) {
    return read_token(settings.token.value()).map([&](const std::string& token) {
      return Project{.root = roots.main,
                     .authorization = basic_authorization("", token),
                     .main = {roots.main, token},
                     .graph = {roots.graph, token},
                     .id = place.second,
                     .name = names.first,
                     .repository = names.second};
    });
  });
}

// The path uses the project's id, so that another organisation's event cannot reach a project of
// the same name.
std::string Project::path() const { return "/" + url_encoded(id.empty() ? name : id); }

std::string Project::git_path() const {
  return path() + "/_apis/git/repositories/" + url_encoded(repository);
}

std::string Project::path_of(const Subject& subject) const {
  return subject.kind == SubjectKind::issue
             ? fmt::format("{}/_apis/wit/workItems/{}", path(), subject.number)
             : fmt::format("{}/pullRequests/{}", git_path(), subject.number);
}

std::string Project::path_of(const Subject& subject, std::string_view part) const {
  return fmt::format("{}{}?api-version=7.1", path_of(subject), part);
}

std::string Project::repository_url() const {
  return fmt::format("{}/{}/_git/{}", root, url_encoded(name), url_encoded(repository));
}

ForgeResult<std::string> id_of(const Project& project) {
  if (!project.id.empty()) {
    return project.id;
  }
  return project.main.get("/_apis/projects/" + url_encoded(project.name) + "?api-version=7.1",
                          [](const Field& answer) { return answer["id"].text(); });
}

RepositoryRef read_repository(const Project& project, const Field& repository) {
  const auto owner = repository["project"];
  return {owner["name"].text() + "/" + repository["name"].text(),
          organisation_in(project.root) + "/" + owner["id"].text()};
}

}  // namespace troupe::forges::azure
