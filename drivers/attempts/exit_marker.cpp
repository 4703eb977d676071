#include "drivers/attempts/exit_marker.hpp"

#include <cerrno>
#include <cmath>
#include <limits>

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_marker_bytes = 64UL * 1024;
constexpr std::size_t max_status_bytes = 64;

bool is_exit_code(const Json& value) {
  return value.is_number_integer() &&
         std::abs(value.get<double>()) <= std::numeric_limits<int>::max();
}

}  // namespace

std::optional<ExitMarker> parse_marker(std::string_view text) {
  auto json = Json::parse(text, nullptr, false);
  if (!json.is_object()) {
    return std::nullopt;
  }
  const Json& version = json["schema_version"];
  const Json& code = json["exit_code"];
  const Json& status = json["status"];
  const bool well_formed =
      (version.is_null() || version == 1) && (code.is_null() || is_exit_code(code)) &&
      (status.is_null() || status.is_string()) && !(code.is_null() && status.is_null());
  if (!well_formed) {
    return std::nullopt;
  }
  ExitMarker marker{.exit_code = code.get<std::optional<int>>()};
  if (status.is_string()) {
    marker.status = status.get<std::string>().substr(0, max_status_bytes);
  }
  return marker;
}

Result<std::optional<ExitMarker>> read_marker(const std::filesystem::path& file) {
  const auto text = read_regular_file(file, max_marker_bytes);
  if (!text && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO)) {
    return system_failure("read " + file.string());
  }
  return parse_marker(text.value_or(""));
}

}  // namespace troupe
