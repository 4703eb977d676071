// Changing bytes nearly always breaks JSON, and then only the library's parser is tried. So most
// mutations change one value, in the JSON that ends one line of the input.

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

#include "drivers/json.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace troupe::fuzz {
namespace {

using Random = std::minstd_rand;

constexpr auto odd_values = std::to_array<std::string_view>(
    {"null", "true", "false", "0", "-1", "0.5", "1e300", "9223372036854775807",
     "18446744073709551615", R"("")", R"("\u0000")", "[]", "[null]", "{}"});

void collect(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (value.is_structured()) {
    for (auto& part : value) {
      collect(part, values);
    }
  }
}

std::string mutated(std::string text) {
  const auto size = text.size();
  text.resize(size + 32);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

void change_a_value(Json& root, Random& random) {
  std::vector<Json*> values;
  collect(root, values);
  Json& value = *values[random() % values.size()];
  const Json other = *values[random() % values.size()];
  if (random() % 4 == 0) {
    value = Json::parse(odd_values[random() % odd_values.size()]);
  } else if (value.is_string() && random() % 4 != 0) {
    value = mutated(value.get<std::string>());
  } else if (value.is_object() && !value.empty() && random() % 2 == 0) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size())));
  } else if (value.is_array()) {
    value.push_back(other);
  } else {
    value = other;
  }
}

std::optional<std::string> with_a_value_changed(std::string text, Random& random) {
  const auto line_end = std::min(text.find('\n', random() % (text.size() + 1)), text.size());
  const auto line_start = std::string_view(text).substr(0, line_end).rfind('\n') + 1;
  const auto start = std::min(text.find('{', line_start), line_end);
  auto json = parse_foreign(std::string_view(text).substr(start, line_end - start));
  if (json.is_discarded()) {
    return std::nullopt;
  }
  change_a_value(json, random);
  return text.replace(start, line_end - start, to_text(json));
}

}  // namespace
}  // namespace troupe::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  using namespace troupe::fuzz;
  Random random(seed);
  const auto text =
      random() % 3 == 0 ? std::nullopt : with_a_value_changed({data, data + size}, random);
  if (!text || text->size() > max_size) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  std::ranges::copy(*text, data);
  return text->size();
}
