#include "config/flow.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "config/document/text.hpp"
#include "config/document/wording.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;
using namespace reading;
using Lines = std::span<const std::string_view>;

bool is_fence(std::string_view line) { return line.starts_with("---") && is_blank(line.substr(3)); }

Lines without_blank_ends(Lines lines) {
  while (!lines.empty() && is_blank(lines.front())) {
    lines = lines.subspan(1);
  }
  while (!lines.empty() && is_blank(lines.back())) {
    lines = lines.first(lines.size() - 1);
  }
  return lines;
}

std::string body_of(std::string_view text, Report& report) {
  const auto all = split(text, '\n');
  auto lines = without_blank_ends(all);
  if (!lines.empty() && is_fence(lines.front())) {
    const auto closing = std::find_if(lines.begin() + 1, lines.end(), is_fence);
    if (closing == lines.end()) {
      report.add(line_at(text, text.find("---")), "the front matter has no closing --- line");
      return {};
    }
    lines = without_blank_ends({closing + 1, lines.end()});
  }
  return lines.empty() ? "" : std::string(lines.front().begin(), lines.back().end());
}

tl::expected<Flow, Refusal> load_flow(const fs::path& file) {
  Report report(file);
  const auto text = load_text(file, report);
  const Flow flow{.folder = file.parent_path(), .body = text ? body_of(*text, report) : ""};
  return report.result(flow).map_error([](const Problems& problems) {
    return Refusal{.reason = Reason::flow_invalid, .message = describe(problems)};
  });
}

}  // namespace

bool is_flow_name(std::string_view name) {
  return name.size() <= 64 && is_word(name, "_-") && name == lower_case(name) &&
         is_word(name.substr(0, 1), "") && is_word(name.substr(name.size() - 1), "");
}

tl::expected<Flow, Refusal> find_flow(const std::string& name, const fs::path& workspace,
                                      const std::optional<fs::path>& skills_dir) {
  std::vector folders{workspace / ".pi/skills", workspace / ".agents/skills",
                      workspace / ".claude/skills"};
  if (skills_dir) {
    folders.push_back(*skills_dir);
  }
  for (const auto& folder : folders) {
    if (const auto file = folder / name / "SKILL.md"; is_flow_name(name) && is_present(file)) {
      return load_flow(file);
    }
  }
  return tl::make_unexpected(Refusal{
      .reason = Reason::flow_not_found,
      .message = "there is no flow " + quote(name) + "; add " + excerpt(name) +
                 "/SKILL.md under .pi/skills, .agents/skills or .claude/skills in " +
                 workspace.string() + (skills_dir ? ", or under " + skills_dir->string() : "")});
}

}  // namespace troupe
