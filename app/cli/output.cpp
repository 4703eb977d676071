#include "app/cli/output.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <sys/ioctl.h>

#include "app/cli/text/problems_json.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe::cli {
namespace {

void write_lines(int fd, std::string text) {
  if (!text.empty() && text.back() != '\n') {
    text += '\n';
  }
  if (!write_all(fd, text) && fd == STDOUT_FILENO) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

}  // namespace

void print(std::string_view text) { write_lines(STDOUT_FILENO, printable(text)); }

void tell(std::string_view text) { write_lines(STDERR_FILENO, printable(text)); }

Exit present(const Invocation& call, const View& json, std::string_view text) {
  if (call.json) {
    write_lines(STDOUT_FILENO, to_text(json, 2));
  } else {
    print(text);
  }
  return Exit::success;
}

Exit present_list(const Invocation& call, const View& list, std::string_view text,
                  std::string_view things) {
  if (list.empty()) {
    tell("no " + std::string(things) + ' ' + call.place());
  }
  return present(call, list, list.empty() ? "" : text);
}

std::string matching(const std::string& things, const Query& options) {
  const auto filters = [](const auto& option) {
    return option.first != "limit" && !option.second.empty();
  };
  return std::ranges::any_of(options, filters) ? "matching " + things : things;
}

std::optional<int> terminal_width(int fd) {
  winsize size{};
  return ::ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? std::optional<int>(size.ws_col)
                                                                : std::nullopt;
}

Exit present_problems(const Invocation& call, const Problems& problems) {
  present(call, validity_view(problems), "");
  tell(describe(problems));
  return Exit::refused;
}

}  // namespace troupe::cli
