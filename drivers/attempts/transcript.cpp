#include "drivers/attempts/transcript.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "drivers/agents/conversation.hpp"
#include "drivers/attempts/inbox.hpp"
#include "drivers/attempts/log_lines.hpp"
#include "drivers/attempts/steps.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {
namespace {

// A page ends once it has reached one of these limits.
constexpr std::size_t max_page_steps = 2000;
constexpr std::size_t max_tail_steps = 300;
constexpr std::int64_t max_page_work = 1L << 20;

// Work is counted in parsed bytes. Passing over a byte is much cheaper, and each line costs extra.
constexpr std::int64_t passed_bytes_per_work = 16;
constexpr std::int64_t work_per_line = 16;

constexpr std::int64_t max_parsed_line = 8L << 20;
constexpr std::int64_t telling_bytes = 100;  // The start of an event says whether it is quiet.
constexpr std::int64_t shown_error_bytes = 4000;

// The keeper puts such a line where it has dropped the middle of a full log.
bool marks_a_gap(std::string_view line) {
  return line.starts_with("[troupe: ") && line.ends_with(" bytes of output left out]");
}

// Returns the messages that are new in an attempt's prompt. Only there do Codex and plain programs
// get theirs.
std::vector<int> messages_in_prompt(const std::filesystem::path& state, const AttemptId& attempt) {
  const int last = read_briefing({state, attempt}).messages;
  int known = 0;
  for (int earlier = 1; last > 0 && earlier < attempt.number; ++earlier) {
    known = std::max(known, last_message_of({state, {attempt.run, earlier}}));
  }
  std::vector<int> numbers;
  while (known < last) {
    numbers.push_back(++known);
  }
  return numbers;
}

class TranscriptPage {
 public:
  // The last line of an attempt that is at work may still be growing, so it has to wait.
  TranscriptPage(const std::filesystem::path& state, const AttemptId& attempt, bool is_at_work,
                 const SecretMask& mask)
      : state_(state),
        attempt_(attempt),
        log_(AttemptFolder(state, attempt).stdout_log()),
        end_(is_at_work ? log_.line_start(log_.size()) : log_.size()),
        mask_(mask) {}

  Transcript from(std::int64_t offset) && {
    // An offset that is not between two lines is from before the keeper cut the log back.
    page_.skipped = offset > end_ || (offset < end_ && log_.line_start(offset) != offset);
    page_.next = page_.skipped ? std::min(log_.line_end(offset), end_) : offset;
    while (page_.next < end_ && has_room(max_page_steps)) {
      const auto start = std::exchange(page_.next, log_.line_end(page_.next));
      std::ranges::move(steps_between(start, page_.next), std::back_inserter(page_.steps));
    }
    page_.more = page_.next < end_;
    return std::move(page_);
  }

  Transcript tail() && {
    for (auto start = end_; start > 0 && has_room(max_tail_steps);) {
      const auto end = std::exchange(start, log_.line_start(start - 1));
      auto steps = steps_between(start, end);
      std::move(steps.rbegin(), steps.rend(), std::back_inserter(page_.steps));
    }
    std::ranges::reverse(page_.steps);
    page_.next = end_;
    return std::move(page_);
  }

 private:
  [[nodiscard]] bool has_room(std::size_t max_steps) const {
    return page_.steps.size() < max_steps && work_ < max_page_work;
  }

  // The prompt's messages count as part of the first line, so that a reader gets them only once.
  Activity steps_between(std::int64_t start, std::int64_t end) {
    Activity steps;
    for (const int number :
         start == 0 ? messages_in_prompt(state_, attempt_) : std::vector<int>()) {
      std::ranges::move(message_steps(number), std::back_inserter(steps));
    }
    std::ranges::move(steps_of_line(start, end), std::back_inserter(steps));
    return steps;
  }

  // The words come from the inbox, which the job cannot write, so it cannot put any in a person's
  // mouth.
  Activity message_steps(int number) {
    const auto words = read_message({state_, attempt_}, number);
    work_ += std::ssize(words);
    return words.empty() ? Activity()
                         : Activity{{ActivityEntry::Kind::told, step_text(words, mask_)}};
  }

  Activity steps_of_line(std::int64_t start, std::int64_t end) {
    const bool is_quiet = says_nothing(log_.bytes(start, std::min(end, start + telling_bytes)));
    work_ += work_per_line + (end - start) / (is_quiet ? passed_bytes_per_work : 1);
    if (is_quiet) {
      return {};
    }
    // The ends of a line that is too long to parse are no JSON, so they are shown as printed.
    constexpr auto kept = max_parsed_line / 16;
    auto line = end - start <= max_parsed_line
                    ? log_.bytes(start, end)
                    : log_.bytes(start, start + kept) + '\n' + log_.bytes(end - kept, end);
    if (line.ends_with('\n')) {
      line.pop_back();
    }
    page_.skipped = page_.skipped || marks_a_gap(line);
    if (int number = 0; line.starts_with(message_mark)) {
      std::from_chars(line.data() + message_mark.size(), line.data() + line.size(), number);
      return message_steps(number);
    }
    return steps_in(line, mask_);
  }

  const std::filesystem::path& state_;
  AttemptId attempt_;
  LogLines log_;
  std::int64_t end_;
  const SecretMask& mask_;
  std::int64_t work_ = 0;
  Transcript page_;
};

// The text begins with a whole line, unless its last line alone is too long.
std::string last_errors(const std::filesystem::path& file, const SecretMask& mask) {
  LogLines log(file);
  const auto cut = std::max(log.size() - shown_error_bytes, 0L);
  const auto start = cut == 0 ? 0 : log.line_end(cut - 1);
  return step_text(log.bytes(start < log.size() ? start : cut, log.size()), mask);
}

}  // namespace

Result<Transcript> read_transcript(const std::filesystem::path& state, const RunRecord& run,
                                   const TranscriptQuery& query,
                                   const std::vector<std::string>& secrets) {
  if (run.attempts.empty() && !query.attempt) {
    return Transcript{};
  }
  const int number = query.attempt ? *query.attempt : run.attempts.back().number;
  const auto attempt = std::ranges::find(run.attempts, number, &AttemptRecord::number);
  if (attempt == run.attempts.end()) {
    return fail(Fault::not_found, fmt::format("run {} has no attempt {}", run.id.text, number));
  }
  const AttemptFolder folder(state, {run.id, number});
  const SecretMask mask(secrets);
  TranscriptPage page(state, {run.id, number}, attempt->state == RunState::running, mask);
  auto transcript = query.tail ? std::move(page).tail() : std::move(page).from(query.offset);
  transcript.attempt = number;
  transcript.errors = last_errors(folder.stderr_log(), mask);
  return transcript;
}

}  // namespace troupe
