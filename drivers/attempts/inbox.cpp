#include "drivers/attempts/inbox.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "drivers/json.hpp"
#include "drivers/json_members.hpp"
#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Briefing, messages, resumes, note)

namespace {

constexpr std::string_view before_words = "The person who directs this run says:\n\n";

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
  return std::string(before_words) + message.text;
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

std::string read_message(const AttemptFolder& attempt, int number) {
  if (const auto comment = read_regular_file(attempt.comment(number), SIZE_MAX)) {
    const auto request = parse_foreign(*comment);
    std::string bodies;  // A review has one for each of its remarks.
    for (const auto& one : lenient::member(request, "comments")) {
      bodies.append(bodies.empty() ? "" : "\n\n")
          .append(lenient::text_of(lenient::member(one, "body")));
    }
    return bodies;
  }
  const auto text = read_regular_file(attempt.message(number), SIZE_MAX).value_or("");
  return text.starts_with(before_words) ? text.substr(before_words.size()) : text;
}

int last_message_of(const AttemptFolder& attempt) {
  const auto record = read_record(attempt.record(), WorkerKind::agent).value_or(std::nullopt);
  return read_briefing(attempt).messages + (record ? record->agent.messages_taken : 0);
}

std::string encode_briefing(const Briefing& briefing) { return to_text(Json(briefing)); }

Briefing read_briefing(const AttemptFolder& attempt) {
  const auto text = read_regular_file(attempt.briefing(), SIZE_MAX);
  return (text ? from_text<Briefing>(*text) : std::nullopt).value_or(Briefing{});
}

}  // namespace troupe
