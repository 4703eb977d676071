#include "helpers/runner/action_check.hpp"

#include <algorithm>

#include <unistd.h>

#include "drivers/actions/action_file.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/files.hpp"
#include "messages/outbox.hpp"

namespace troupe {
namespace {

std::vector<std::string> files_in_outbox() {
  const auto outbox = env_value("TROUPE_OUTBOX").value_or(".");
  std::vector<std::string> files;
  for (const auto& name : names_in(outbox).value_or(Names{})) {
    if (name.starts_with("action")) {
      files.push_back(std::filesystem::path(outbox) / name);
    }
  }
  std::ranges::sort(files);
  return files;
}

std::optional<std::string> fault_in(const std::string& file, const ActionRights& rights) {
  const auto text = read_regular_file(file, max_action_bytes + 1);
  if (!text || text->size() > max_action_bytes) {
    return text ? "it is over 256 KiB" : "it is no regular file that can be read";
  }
  const auto action = parse_action(*text);
  return action ? objection_to(*action, rights) : action.error();
}

}  // namespace

int check_action_files(const std::string& rights_file, std::span<const std::string> files) {
  const auto rights = decode_rights(read_regular_file(rights_file, SIZE_MAX).value_or(""));
  const auto all = files.empty() ? files_in_outbox() : std::vector(files.begin(), files.end());
  if (!rights || all.empty()) {
    write_all(STDERR_FILENO,
              rights ? "The outbox has no action-N.json.\n" : "This run can ask for no action.\n");
    return 2;
  }
  int code = 0;
  for (const auto& file : all) {
    const auto fault = fault_in(file, *rights);
    write_all(STDOUT_FILENO, file + ": " + fault.value_or("ok") + '\n');
    code = fault ? 1 : code;
  }
  return code;
}

}  // namespace troupe
