#include "actors/notifier/notify_rules.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_chat_quote_bytes = 400;
constexpr Duration longest_back_off = 5min;
constexpr Duration timeout = 24h;

// Slack takes what is in angle brackets for markup, and finds bare URLs and host names by itself.
// Services that imitate it also act on a bare @name and on [text](target).
std::string defused(std::string_view words) {
  std::string text;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const char c = words[at];
    const char next = at + 1 < words.size() ? words[at + 1] : ' ';
    const bool joins = c == '.' ? reading::is_letter(next) || (next & 0x80) != 0 : next != ' ';
    if (c == '&') {
      text += "&amp;";
    } else if (c == '<') {
      text += "&lt;";
    } else if (c == '>') {
      text += "&gt;";
    } else if (c == '@') {
      text += "[at]";
    } else if ((c == '.' || c == ':' || c == '#') && joins) {
      text += {'[', c, ']'};
    } else if (c == '(' && text.ends_with(']')) {
      text += " (";
    } else {
      text += reading::is_control(c) ? ' ' : c;
    }
  }
  return text;
}

std::string quotation(std::string_view words) {
  const auto start =
      words.substr(0, reading::valid_utf8_bytes(words.substr(0, max_chat_quote_bytes)));
  return words.empty() ? "" : "\n> " + defused(start) + (start == words ? "" : "…");
}

std::string cost_text(std::optional<double> usd) {
  return usd ? fmt::format("${:.{}f}", *usd, *usd > 0 && *usd < 0.1 ? 4 : 2) : "unknown";
}

std::string answer_text(const ChatResponse& answer) {
  return fmt::format("the webhook answered {}{}{}", answer.status, answer.code.empty() ? "" : " ",
                     answer.code);
}

// Slack's permanent errors come as 400, 403, 404 and 410. No other refusal mends itself either.
bool is_permanent(int status) { return status < 500 && status != 408 && status != 429; }

}  // namespace

std::string chat_text(const Notification& notification, const std::string& node) {
  const auto& [seq, run, root, trigger, state, reason, message, cost, tries, created_at, due_at] =
      notification;
  if (reason == name_of(EventKind::rule_paused)) {
    return fmt::format(
        "Troupe's rule {0} has paused {1}\n`troupe resume --trigger {0}` lifts that. "
        "Last run: {2}, node: {3}",
        trigger.value_or(""), defused(message), run.text, defused(node));
  }
  if (reason == name_of(Reason::question)) {
    return fmt::format(
        "Troupe run {0} has a question\nTrigger: {1}, cost: {2}, node: {3}{4}\nAnswer with `troupe "
        "continue {0} --task ANSWER`.",
        run.text, trigger.value_or("none"), cost_text(cost), defused(node), quotation(message));
  }
  const bool is_stopped = state != RunState::completed && state != RunState::refused &&
                          (state != RunState::failed || cost != 0.0);
  const auto outcome = state ? fmt::format("ended as {} ({})", name_of(*state), reason)
                             : fmt::format("is blocked, and its changes are held back ({})",
                                           "the Loop's outcome: " + reason);
  return fmt::format(
      "Troupe run {} {}\nTrigger: {}, cost: {}, node: {}{}{}{}", run.text, outcome,
      trigger.value_or("none"), cost_text(cost), defused(node),
      root == run ? "" : ", family: " + root.text, quotation(message),
      is_stopped ? "\n`troupe continue " + root.text + "` goes on with its work." : "");
}

NoteNotification judge_post(const Notification& tried, const Result<ChatResponse>& answer,
                            Instant now) {
  const auto said = answer ? answer_text(*answer) : answer.error().message;
  if (answer && answer->status / 100 == 2) {
    return {tried, EventKind::notified, said};
  }
  if (answer && is_permanent(answer->status)) {
    return {tried, EventKind::notify_failed, said + "; check `notify.url`"};
  }
  if (now - tried.created_at >= timeout) {
    return {tried, EventKind::notify_failed, "given up after a day: " + said};
  }
  const auto back_off = std::min<Duration>(1s * (1 << std::min(tried.tries, 20)), longest_back_off);
  const auto asked = answer ? answer->retry_after.value_or(0s) : 0s;
  return {tried, EventKind::notify_delayed, said, now + std::max<Duration>(back_off, asked)};
}

}  // namespace troupe
