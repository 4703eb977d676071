#include "config/flow.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "config/config.hpp"
#include "config/document/document.hpp"
#include "config/document/text.hpp"
#include "config/document/value.hpp"
#include "messages/text/wording.hpp"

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

std::string joined(Lines lines) {
  return lines.empty() ? "" : std::string(lines.front().begin(), lines.back().end());
}

// Front matter that is invalid YAML allows no chaining, but the flow may still be run by name.
void read_gate(std::string_view front_matter, const fs::path& file, Flow& flow) {
  if (front_matter.find("ai-trigger") == std::string_view::npos) {
    return;
  }
  Report report(file);
  const auto document = parse_yaml(front_matter, report);
  if (document && report.problems().empty()) {
    flow.ai_trigger = Value(*document, report).member("ai-trigger").node().text == "allow";
  } else {
    flow.gate_problem = "its front matter is no valid YAML: " + describe(report.problems());
  }
}

Flow parse_flow(std::string_view text, const fs::path& file, Report& report) {
  const auto all = split(text, '\n');
  const auto lines = without_blank_ends(all);
  if (lines.empty() || !is_fence(lines.front())) {
    return {.body = joined(lines)};
  }
  const auto closing = std::find_if(lines.begin() + 1, lines.end(), is_fence);
  if (closing == lines.end()) {
    report.add(line_at(text, text.find("---")), "the front matter has no closing --- line");
    return {};
  }
  Flow flow{.body = joined(without_blank_ends({closing + 1, lines.end()}))};
  read_gate({text.begin(), closing->begin()}, file, flow);
  return flow;
}

Checked<Flow> load_flow(const fs::path& file) {
  Report report(file);
  auto flow = parse_flow(load_text(file, report).value_or(""), file, report);
  flow.folder = file.parent_path();
  return report.result(flow).map_error([](const Problems& problems) {
    return Refusal{.reason = Reason::flow_invalid, .message = describe(problems)};
  });
}

std::vector<fs::path> skill_folders(const std::optional<fs::path>& workspace,
                                    const std::optional<fs::path>& skills_dir) {
  std::vector<fs::path> folders;
  if (workspace) {
    folders = {*workspace / ".pi/skills", *workspace / ".agents/skills",
               *workspace / ".claude/skills"};
  }
  if (skills_dir) {
    folders.push_back(*skills_dir);
  }
  return folders;
}

// A flow is read only from the run's own folder. Someone in a subfolder of a project expects the
// project's flows, and has to be told where those are.
std::optional<std::string> advice_in_subfolder(const std::string& name, const fs::path& workspace) {
  auto root = workspace.parent_path();
  while (root.has_relative_path() && !config_in(root)) {
    root = root.parent_path();
  }
  for (const auto& folder : skill_folders(root, std::nullopt)) {
    if (root.has_relative_path() && is_flow_name(name) && is_present(folder / name / "SKILL.md")) {
      return "there is no flow " + quote(name) + " in " + workspace.string() +
             ", only in the project's root; run it on " + root.string() +
             ", or put `skillsDir: " + folder.lexically_relative(root).string() +
             "` under `defaults` to use it in any folder";
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_flow_name(std::string_view name) {
  return name.size() <= 64 && is_word(name, "_-") && name == lower_case(name) &&
         is_word(name.substr(0, 1), "") && is_word(name.substr(name.size() - 1), "");
}

Checked<Flow> find_flow(const std::string& name, const fs::path& workspace,
                        const std::optional<fs::path>& skills_dir,
                        const std::optional<std::string>& known_as) {
  for (const auto& folder : skill_folders(workspace, skills_dir)) {
    if (const auto file = folder / name / "SKILL.md"; is_flow_name(name) && is_present(file)) {
      return load_flow(file);
    }
  }
  if (const auto advice = known_as ? std::nullopt : advice_in_subfolder(name, workspace)) {
    return refuse(Reason::flow_not_found, *advice);
  }
  return refuse(Reason::flow_not_found,
                "there is no flow " + quote(name) + "; add " + excerpt(name) +
                    "/SKILL.md under .pi/skills, .agents/skills or .claude/skills in " +
                    known_as.value_or(workspace.string()) +
                    (skills_dir ? ", or under " + skills_dir->string() : ""));
}

std::map<std::string, Flow> all_flows(const std::optional<fs::path>& workspace,
                                      const std::optional<fs::path>& skills_dir) {
  std::map<std::string, Flow> flows;
  std::set<std::string> taken;  // A flow hides those of its name in later folders.
  for (const auto& folder : skill_folders(workspace, skills_dir)) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const auto name = entry->path().filename().string();
      const auto file = entry->path() / "SKILL.md";
      if (!is_flow_name(name) || !is_present(file) || !taken.insert(name).second) {
        continue;
      }
      if (auto flow = load_flow(file); flow) {
        flows.emplace(name, std::move(*flow));
      }
    }
  }
  return flows;
}

}  // namespace troupe
