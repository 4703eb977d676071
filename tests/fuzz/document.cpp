// The input is a YAML or JSON file. It is also read as a driver's manifest, which unlike the config
// names no further file to open.

#include "config/document/document.hpp"

#include <algorithm>

#include "config/document/text.hpp"
#include "config/manifest.hpp"
#include "config/placeholders.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using namespace reading;

void check_problems(const Problems& problems, std::string_view text) {
  require(!problems.empty(), "a refusal says why");
  for (const auto& problem : problems) {
    // A value that is missing at the end is missed on the line after the last.
    require(problem.line >= 0 && problem.line <= line_at(text, text.size()) + 1,
            "a problem is on a line of the file");
    require(is_utf8(problem.message) && std::ranges::none_of(problem.message, is_control),
            "a problem is one line of text");
  }
}

void check_manifest(const Manifest& manifest) {
  auto texts = manifest.args;
  texts.insert(texts.end(), {manifest.executable, manifest.working_directory});
  for (const auto& text : texts) {
    require(unknown_placeholders(text).empty() && text.find('\0') == std::string::npos,
            "a command that loads can be filled in and started");
  }
  for (const auto& name : {manifest.stdout_name, manifest.stderr_name, manifest.heartbeat_name}) {
    require(!name.empty() && name != "." && name != ".." && !contains(name, "/"),
            "an attempt's files stay in its folder");
  }
}

}  // namespace

void exercise(std::string_view input) {
  Report report("driver.yaml");
  const auto text = decode_text(input, report);
  if (!text) {
    return;
  }
  if (const auto tree = parse_document(*text, "driver.yaml", report)) {
    require(tree->levels <= max_document_depth && tree->bytes <= max_document_bytes,
            "a tree keeps to the limits, with its aliases expanded");
  } else {
    check_problems(report.problems(), *text);
  }
  for (const char* file : {"driver.yaml", "driver.json"}) {
    const auto manifest = parse_manifest(*text, file);
    manifest ? check_manifest(*manifest) : check_problems(manifest.error(), *text);
  }
}

}  // namespace troupe::fuzz
