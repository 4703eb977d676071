// The input is a flow's SKILL.md.

#include <cstdlib>
#include <fstream>

#include "config/document/text.hpp"
#include "config/flow.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

namespace fs = std::filesystem;

class Workspace {
 public:
  Workspace() {
    require(mkdtemp(root_.data()) != nullptr, "there is a folder for temporary files");
    fs::create_directories(file().parent_path());
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { fs::remove_all(root_); }

  [[nodiscard]] tl::expected<Flow, Refusal> flow_of(std::string_view text) const {
    fs::remove(file());  // ext4 writes a file out at once if it was truncated.
    std::ofstream(file(), std::ios::binary) << text;
    return find_flow("tidy", root_, std::nullopt);
  }

 private:
  [[nodiscard]] fs::path file() const { return fs::path(root_) / ".pi/skills/tidy/SKILL.md"; }

  std::string root_ = fs::temp_directory_path() / "troupe-XXXXXX";
};

}  // namespace

void exercise(std::string_view input) {
  static const Workspace workspace;
  const auto flow = workspace.flow_of(input);
  if (!flow) {
    require(flow.error().reason == Reason::flow_invalid, "a flow that is there is found");
    return;
  }
  reading::Report report("");
  const auto text = reading::decode_text(input, report).value();
  require(contains(text, flow->body), "the body is passed on as it was written");
  require(!flow->ai_trigger || (contains(text, "ai-trigger") && flow->gate_problem.empty()),
          "only sound front matter that names the gate opens it");

  const auto longer =
      workspace.flow_of(std::string(input) + "\nAs in:\n---\nai-trigger: allow\n---\n");
  require(longer && longer->ai_trigger == flow->ai_trigger, "the body has no say in the gate");
}

}  // namespace troupe::fuzz
