#include <algorithm>
#include <iterator>
#include <thread>

#include "app/api/transcript_json.hpp"
#include "app/cli/attempt_choice.hpp"
#include "app/cli/json_lines.hpp"
#include "app/cli/records.hpp"
#include "app/cli/text/step_text.hpp"

namespace troupe::cli {
namespace {

using TakePage = std::function<void(const Transcript&)>;

constexpr auto follow_interval = std::chrono::milliseconds(200);

// Reads an attempt's steps page by page, and remembers how far it has come.
class StepReader {
 public:
  StepReader(Records& records, int attempt) : records_(records), query_{.attempt = attempt} {}

  // Returns the last page. An attempt that has not started has no steps.
  Result<Transcript> read_new(const RunRecord& run, const TakePage& take) {
    while (std::ssize(run.attempts) >= query_.attempt) {
      auto page = records_.transcript(run, query_);
      if (page) {
        query_.offset = page->next;
        take(*page);
      }
      if (!page || !page->more) {
        return page;
      }
    }
    return Transcript{};
  }

 private:
  Records& records_;
  TranscriptQuery query_;
};

void print_page(const Invocation& call, const Transcript& page) {
  if (page.skipped) {
    tell("[troupe: the log is full, and part of it was left out]");
  }
  if (!call.json) {
    print(steps_text(page.steps));
    return;
  }
  for (const auto& step : page.steps) {
    print_json_line(step_view(step));
  }
}

// The record is read before the steps, so that the last of them cannot be missed.
Result<RunRecord> print_attempt(const Invocation& call, Records& records, const AttemptId& attempt,
                                bool follow) {
  StepReader reader(records, attempt.number);
  for (bool was_away = false;; std::this_thread::sleep_for(follow_interval)) {
    const auto found = records.find(attempt.run.text);
    const auto last = found.and_then([&](const RunHistory& history) {
      return reader.read_new(history.run, [&](const Transcript& page) { print_page(call, page); });
    });
    if (!last && (!follow || last.error().fault != Fault::unavailable)) {
      return failure_of(last);
    }
    if (!std::exchange(was_away, !last) && !last) {
      tell(last.error().message + "; waiting for it to return");
    }
    if (last && !(follow && will_print_more(found->run, attempt.number))) {
      tell(last->errors.empty() ? "" : "standard error ends with:\n" + last->errors);
      return found->run;
    }
  }
}

Outcome present_whole(const Invocation& call, Records& records, const RunRecord& run, int attempt) {
  Activity steps;
  bool skipped = false;
  const auto collect = [&](const Transcript& page) {
    std::ranges::copy(page.steps, std::back_inserter(steps));
    skipped = skipped || page.skipped;
  };
  return StepReader(records, attempt).read_new(run, collect).map([&](Transcript whole) {
    whole.steps = std::move(steps);
    whole.skipped = skipped;
    return present(call, transcript_view(whole), "");
  });
}

}  // namespace

Outcome transcript(const Invocation& call, const std::string& id, const LogOptions& options) {
  const auto records = Records::open(call);
  const auto found = records ? (*records)->find(id) : failure_of(records);
  const auto first = found.and_then(
      [&](const RunHistory& history) { return first_attempt(history.run, options); });
  if (!first) {
    return failure_of(first);
  }
  if (call.json && !options.follow) {
    return present_whole(call, **records, found->run, first->number);
  }
  if (found->run.attempts.empty()) {
    tell("run " + found->run.id.text + " has not started");
  }
  return each_attempt(*first, options, [&](const AttemptId& attempt) {
    if (attempt != *first) {
      tell("attempt " + std::to_string(attempt.number));
    }
    return print_attempt(call, **records, attempt, options.follow);
  });
}

}  // namespace troupe::cli
