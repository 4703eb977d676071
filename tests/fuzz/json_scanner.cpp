// The input is any text. Where it is JSON, the scanner has to agree with the library.

#include "helpers/gateway/rules/json_scanner.hpp"

#include <tuple>

#include "drivers/json.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using gateway::JsonScanner;

constexpr std::size_t kept_bytes = 1000;
constexpr int reported_depth = 12;

struct Notes final : JsonScanner::Listener {
  void on_scalar(const JsonScanner::Scalar& scalar) override {
    scalars.emplace_back(scalar.path, scalar.text, scalar.size);
  }
  void on_document_end() override { ++documents; }

  bool operator==(const Notes& other) const {
    return scalars == other.scalars && documents == other.documents;
  }

  std::vector<std::tuple<std::string, std::string, std::size_t>> scalars;
  int documents = 0;
};

Notes scan(const std::vector<std::string_view>& pieces) {
  Notes notes;
  JsonScanner scanner;
  for (const auto piece : pieces) {
    scanner.feed(piece, notes);
  }
  return notes;
}

std::string as_written(const Json& scalar) {
  const auto text = scalar.dump();
  return scalar.is_string() ? text.substr(1, text.size() - 2) : text;
}

void walk(const Json& value, const std::string& path, int depth, Notes& notes) {
  if (!value.is_structured()) {
    if (const auto text = as_written(value); !text.empty()) {
      notes.on_scalar({path, text.substr(0, kept_bytes), text.size()});
    }
  } else if (depth < reported_depth) {
    for (const auto& item : value.items()) {
      const auto step = value.is_object() ? '/' + as_written(item.key()).substr(0, kept_bytes) : "";
      walk(item.value(), path + step, depth + 1, notes);
    }
  }
}

}  // namespace

void exercise(std::string_view input) {
  require(scan({input}) == scan(in_pieces(input)), "it makes no difference how the bytes arrive");
  if (const auto json = parse_foreign(input); json.is_structured()) {
    Notes expected;
    walk(json, "", 0, expected);
    expected.on_document_end();
    require(scan({json.dump(1)}) == expected, "it reports the scalars that the library finds");
  }
}

}  // namespace troupe::fuzz
