// The input's first line is a file's path in a repository. The rest is what the file holds, or what
// git prints.

#include <algorithm>

#include "actors/worker/project/file_kinds.hpp"
#include "drivers/forges/git_url.hpp"
#include "drivers/git/diff_lines.hpp"
#include "drivers/git/index.hpp"
#include "drivers/git/lfs.hpp"
#include "drivers/git/names.hpp"
#include "drivers/git/raw_diff.hpp"
#include "drivers/workspace/git_config.hpp"
#include "drivers/workspace/scratch_folder.hpp"
#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

void check_recipes(const std::string& path, std::string_view text) {
  ProjectFiles files{.paths = {path, "package-lock.json", "tests/test_a.py", "run.sh"}};
  files.read = [&](const std::string& wanted) {
    require(files.paths.contains(wanted), "only files that exist are read");
    return std::string(text);
  };
  const auto setup = setup_command("auto", files);
  for (const auto& command : {setup, check_command("auto", files)}) {
    require(std::ranges::includes(files.paths, command.named_files), "no file is made up");
    require(command.script ? command.script == text && !contains(command.shell, "\n")
                           : reading::is_word(command.shell + ' ', " -./&|()=\"$"),
            "a command is the project's own script, or has none of a file's text");
  }
  require(!setup.named_files.contains(path) || is_key_file(path, {}, setup),
          "a change to a file that the set-up names builds it again");
}

void check_submodule_url(std::string_view text) {
  const auto parent = forges::GitUrl::parse("https://forge.test/acme/widgets.git").value();
  const auto resolved = parent.resolve(text);
  require(!resolved || resolved->host == parent.host, "a relative URL stays on its forge");
  const auto is_plain = [](const std::string& name) {
    return !name.empty() && name != "." && name != ".." &&
           name.find_first_of("/\\?#\n") == std::string::npos;
  };
  for (const auto& url : {forges::GitUrl::parse(text), resolved}) {
    require(!url || (std::ranges::all_of(url->path, is_plain) && !contains(url->host, "@")),
            "no segment of a URL leads elsewhere");
  }
}

// The blank line ends any line that the text continues.
void check_config(std::string_view text) {
  const auto clean = layers::without_credentials(
      std::string(text) + "\n\n[remote \"x\"]\nurl = https://me:hunter2@forge.test/a\n" +
      "[http]\nextraHeader = hunter2\n[credential]\nhelper = hunter2\n");
  require(!contains(clean, "hunter2") || contains(text, "2"), "no earlier line lets a secret by");
}

void check_index(std::string_view bytes) {
  const auto checked = layers::with_scratch_folder([&](const std::filesystem::path& folder) {
    return write_file(folder / "index", bytes).map([&](Done) {
      auto index = GitIndex::read(folder / "index", Digest::Algorithm::sha1).value_or(GitIndex());
      const FileStamp stamp{.ctime = 1, .mtime = 2, .inode = 3, .size = 4};
      for (const auto& entry : index.entries()) {
        const auto blob = index.blob(entry);
        index.set_stamp(entry, stamp);
        require(is_object_id(blob) && index.blob(entry) == blob, "a new stamp keeps the blob");
        require(index.matches_stamp(entry, stamp) == entry.merged, "only a merged file matches");
      }
      return Done{};
    });
  });
  require(checked.has_value(), "the index could be written");
}

void check_diffs(const std::string& path, std::string_view text) {
  const DiffLines diff(text);
  for (int number = 1; number < 20; ++number) {
    if (const auto line = diff.find(path, number)) {
      const auto last = line->hunk.substr(line->hunk.rfind('\n') + 1);
      require(line->hunk.starts_with("@@ ") && last.starts_with(line->old_line ? ' ' : '+'),
              "a remark's hunk ends at a line of the new file");
    }
  }
  const auto parts = reading::split(text, '\0');
  const auto edits = parse_raw_diff({parts.begin(), parts.end()});
  for (std::size_t at = 0; at < parts.size() / 2; ++at) {
    require(edits.at(at).path == parts[2 * at + 1], "a malformed entry shifts no other's path");
  }
}

}  // namespace

void exercise(std::string_view input) {
  const std::string path(take_until('\n', input));
  check_recipes(path, input);
  check_submodule_url(input);
  check_config(input);
  check_diffs(path, input);
  if (input.starts_with("DIRC")) {
    check_index(input);
  }
  const auto object = lfs::pointed_to(input);
  require(!object || (object->size() == 64 && reading::is_word(*object, "")),
          "a pointer names a file inside the store");
  const auto rule = ignore_rule_for(path + std::string(input));
  require(rule.find('\n') == rule.size() - 1, "no path adds an ignore rule of its own");
}

}  // namespace troupe::fuzz
