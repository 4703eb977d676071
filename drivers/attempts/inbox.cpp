#include "drivers/attempts/inbox.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Briefing, messages, resumes, note)

namespace {

// Two threads may write the same message, and the runner must never see half of it.
Result<Done> write_once(const std::filesystem::path& file, const std::string& text) {
  if (::access(file.c_str(), F_OK) == 0) {
    return Done{};
  }
  const auto draft = file.parent_path() / ('.' + RunId::generate().text);
  return write_file(draft, text).and_then([&](Done) {
    return ::rename(draft.c_str(), file.c_str()) == 0 ? Result<Done>()
                                                      : system_failure("write " + file.string());
  });
}

}  // namespace

std::string message_text(const AttemptFolder& attempt, const Message& message) {
  if (message.is_comment) {
    return fmt::format(
        "A person who may direct you has commented on the forge. Read the comment in {} now, and "
        "do what it asks, within your task.",
        attempt.comment(message.number).string());
  }
  return "The person who directs this run says:\n\n" + message.text;
}

Result<Done> fill_inbox(const AttemptFolder& attempt, std::span<const Message> messages) {
  Result<Done> written = Done{};
  if (messages.empty() || ::access(attempt.inbox().c_str(), F_OK) != 0) {
    return written;
  }
  for (const auto& message : messages) {
    if (written && message.is_comment) {
      written = write_once(attempt.comment(message.number), message.text);
    }
    written = written.and_then([&](Done) {
      return write_once(attempt.message(message.number), message_text(attempt, message));
    });
  }
  return written;
}

std::string encode_briefing(const Briefing& briefing) { return to_text(Json(briefing)); }

Briefing read_briefing(const AttemptFolder& attempt) {
  const auto text = read_regular_file(attempt.briefing(), SIZE_MAX);
  return (text ? from_text<Briefing>(*text) : std::nullopt).value_or(Briefing{});
}

}  // namespace troupe
