#include "config/document/sizes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

struct Prefix {
  std::string_view letter;
  double decimal;
  double binary;
};

constexpr std::array prefixes{Prefix{"K", 1e3, 0x1p10}, Prefix{"M", 1e6, 0x1p20},
                              Prefix{"G", 1e9, 0x1p30}, Prefix{"T", 1e12, 0x1p40}};

constexpr double least_size = 1e6;
constexpr double greatest_size = 0x1p50;

}  // namespace

std::optional<std::int64_t> as_size(const Value& value) {
  if (!value) {
    return std::nullopt;
  }
  const auto& text = value.node().text;
  const auto digits = text.substr(0, text.find_first_not_of("0123456789."));
  const auto count = parse_number<double>(digits);
  const std::string unit(trim(std::string_view(text).substr(digits.size())));
  const auto* prefix = std::ranges::find_if(prefixes, [&](const Prefix& known) {
    return lower_case(unit).starts_with(lower_case(known.letter));
  });
  if (!count || prefix == prefixes.end()) {
    value.reject("must be a size with a unit, such as 500MB or 4GiB" +
                 (text.empty() ? "" : ", not " + quote(text)));
    return std::nullopt;
  }
  const auto decimal = std::string(prefix->letter) + "B";
  const auto binary = std::string(prefix->letter) + "iB";
  if (unit != decimal && unit != binary) {
    value.reject("has the unclear unit " + quote(unit) + "; write " + digits + binary +
                 " for powers of 1024, or " + digits + decimal + " for powers of 1000");
    return std::nullopt;
  }
  const double bytes = *count * (unit == binary ? prefix->binary : prefix->decimal);
  if (bytes < least_size || bytes > greatest_size) {
    value.reject("must be from 1MB to 1024TiB, not " + quote(text));
    return std::nullopt;
  }
  return std::llround(bytes);
}

}  // namespace troupe::reading
