#include "drivers/forges/azure/remark_anchors.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "drivers/forges/azure/iterations.hpp"
#include "messages/text/strings.hpp"

namespace troupe::forges::azure {
namespace {

using TrackingIds = std::map<std::string, std::int64_t>;

// Azure follows a remark through later pushes by its file's tracking id.
ForgeResult<TrackingIds> tracking_ids(const Project& project, const Subject& pull,
                                      std::int64_t iteration) {
  TrackingIds ids;
  const auto collect = [&](const Field& page) {
    for (const auto& change : page["changeEntries"].items()) {
      ids[change["item"]["path"].text_or_empty()] = change["changeTrackingId"].number();
    }
    return page["nextSkip"] ? page["nextSkip"].number() : 0;
  };
  const auto path = project.path_of(pull, fmt::format("/iterations/{}/changes", iteration));
  ForgeResult<std::int64_t> skip = 0;
  for (int page = 0; page < max_pages && skip && (page == 0 || *skip > 0); ++page) {
    skip = project.main.get(fmt::format("{}&$top=2000&$skip={}", path, *skip), collect);
  }
  return skip.map([&](std::int64_t /*skip*/) { return std::move(ids); });
}

ForgeResult<std::string> file_at(const Project& project, const std::string& commit,
                                 const std::string& path) {
  return project.main.download(
      fmt::format("{}/items?api-version=7.1&$format=octetStream&path={}"
                  "&versionDescriptor.versionType=commit&versionDescriptor.version={}",
                  project.git_path(), url_encoded(path), url_encoded(commit)),
      Credentials::token);
}

}  // namespace

std::size_t end_offset(std::string_view file, int line) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  file.remove_prefix(file.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  for (; line > 1 && !file.empty(); --line) {
    const auto end = file.find('\n');
    file.remove_prefix(end == std::string_view::npos ? file.size() : end + 1);
  }
  auto text = file.substr(0, file.find('\n'));
  text.remove_suffix(text.ends_with('\r') ? 1 : 0);
  auto offset = reading::count_characters(text) + 1;
  for (const char byte : text) {
    offset += static_cast<unsigned char>(byte) >= 0xF0 ? 1 : 0;  // It begins a surrogate pair.
  }
  return offset;
}

// A suggestion replaces exactly the characters that its thread spans, so the last line is measured.
ForgeResult<std::vector<Json>> anchors_of(const Project& project, const Subject& pull,
                                          const NewReview& review) {
  std::vector<Json> anchors;
  if (review.remarks.empty()) {
    return anchors;
  }
  const auto iteration = iteration_at(project, pull, review.commit);
  const auto ids = iteration.and_then([&](const std::optional<std::int64_t>& id) {
    return id ? tracking_ids(project, pull, *id) : TrackingIds();
  });
  if (!ids) {
    return failure_of(ids);
  }
  std::string measured_path;
  ForgeResult<std::string> file;
  for (const auto& remark : review.remarks) {
    const auto path = "/" + remark.path;
    if (std::exchange(measured_path, path) != path) {
      file = file_at(project, review.commit, path);
    }
    if (!file && file.error().kind == ForgeError::Kind::transient) {
      return failure_of(file);
    }
    // A submodule or a huge file cannot be read, and its remark then runs past the line's end.
    const auto end = file ? end_offset(*file, remark.line) : std::size_t{INT32_MAX};
    auto& anchor = anchors.emplace_back();
    anchor["threadContext"] = {
        {"filePath", path},
        {"rightFileStart", {{"line", remark.start_line.value_or(remark.line)}, {"offset", 1}}},
        {"rightFileEnd", {{"line", remark.line}, {"offset", end}}}};
    if (const auto tracked = ids->find(path); tracked != ids->end()) {
      // The same iteration on both sides means its diff from the target branch.
      const auto id = iteration->value();
      anchor["pullRequestThreadContext"] = {
          {"changeTrackingId", tracked->second},
          {"iterationContext",
           {{"firstComparingIteration", id}, {"secondComparingIteration", id}}}};
    }
  }
  return anchors;
}

}  // namespace troupe::forges::azure
