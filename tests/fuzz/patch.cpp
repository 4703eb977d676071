// The input's first line is the end of a file's name. The rest is the file before and after a job,
// with a form feed between the two. An empty side does not exist.

#include <algorithm>
#include <array>

#include "drivers/git/diff_lines.hpp"
#include "drivers/posix/capture.hpp"
#include "drivers/workspace/patches.hpp"
#include "drivers/workspace/scratch_folder.hpp"
#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

using namespace layers;

constexpr const char* git = "/usr/bin/git";
constexpr Duration timeout = std::chrono::minutes(1);

// The file comes twice, so that the first one's text has a chance to pass for the second's patch.
std::string patch_for(const std::string& name, const Contents& contents) {
  const auto version = [](const std::optional<std::string>& side) {
    return side ? Version{.kind = Kind::file, .mode = 0644} : Version{};
  };
  const ChangeEntry change{name, {version(contents.before), version(contents.after)}};
  const std::array changes{&change, &change};
  const auto read = [&](const ChangeEntry&) { return Result<Contents>(contents); };
  const auto patches = next_patches(git, changes, read, timeout);
  require(patches && patches->size() == 2 && patches->front() == patches->back(),
          "each file gets its own patch");
  return patches->front();
}

std::optional<std::string> applied(const std::string& patch, const std::string& name,
                                   const std::optional<std::string>& before) {
  const auto after = with_scratch_folder([&](const fs::path& folder) {
    require(!before || write_file(folder / name, *before), "the file could be written");
    const Program apply{{git, "-c", "core.protectNTFS=false", "apply"},
                        {"GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=/nonexistent"},
                        folder};
    return capture(apply, timeout, patch).map([&](const Captured& ran) {
      require(ran.exit_code == 0, "git takes the patch: " + ran.errors);
      return read_regular_file(folder / name, SIZE_MAX);
    });
  });
  require(after.has_value(), "git could be run");
  return *after;
}

void check_lines(const std::string& patch, const std::string& name, std::string_view after) {
  const DiffLines diff(patch);
  for (int number = 1; !after.empty(); ++number) {
    const auto text = take_until('\n', after);
    const auto line = diff.find(name, number);
    require(!line || line->hunk.substr(line->hunk.rfind('\n') + 2) == text,
            "a remark lands on the line that it names");
  }
}

}  // namespace

void exercise(std::string_view input) {
  auto name = 'f' + std::string(take_until('\n', input).substr(0, 100));
  std::erase_if(name, [](char c) { return c == '/' || c == '\0'; });
  std::ranges::replace(name, '\f', '\n');
  const auto side = [](std::string_view text) {
    return text.empty() ? std::nullopt : std::optional<std::string>(text);
  };
  const auto before = side(take_until('\f', input));
  const Contents contents{before, side(input)};
  if (contents.before == contents.after) {
    return;
  }
  const auto patch = patch_for(name, contents);
  require(applied(as_comments(patch) + patch, name, before) == contents.after,
          "git apply makes the job's file of the patch, and passes over comments");
  check_lines(patch, name, input);
}

}  // namespace troupe::fuzz
