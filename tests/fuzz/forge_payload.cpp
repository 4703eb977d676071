// The input's first line is a forge and its name for an event. The rest is the payload.

#include "drivers/forges/forge.hpp"
#include "drivers/json.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

void check(const ForgeEvent& event) {
  require(event.comment.has_value() == (event.type == EventType::comment),
          "a comment comes with its own kind of event, and with no other");
  require(event.type != EventType::pull_request || event.subject.kind == SubjectKind::pull_request,
          "a pull request's event is about a pull request");
  require(!event.comment || (!event.comment->id.empty() && !event.identity.empty()),
          "a comment can be told from the next");
  require(is_utf8(event.title) && is_utf8(event.body) && is_utf8(event.identity) &&
              is_utf8(event.comment.value_or(Comment{}).body),
          "texts are UTF-8");
}

}  // namespace

void exercise(std::string_view input) {
  auto name = take_until('\n', input);
  const auto forge = from_name<ForgeType>(take_until(' ', name));
  if (!forge) {
    return;
  }
  const auto& driver = forges::driver_of(*forge);
  const auto event = driver.read(name, input);
  if (!event) {
    const auto& [reason, message] = event.error();
    require(reason == IgnoreReason::invalid_payload || reason == IgnoreReason::unhandled_event,
            "reading alone judges no person and no rule");
    require(!message.empty(), "a refusal says why");
    return;
  }
  check(*event);
  const auto again = driver.read(name, Json::parse(input).dump(1, ' ', true));
  require(again && again->subject == event->subject && again->action == event->action &&
              again->identity == event->identity,
          "the same JSON in another spelling is the same event");
}

}  // namespace troupe::fuzz
