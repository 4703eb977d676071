#include "drivers/log.hpp"

#include <atomic>

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "drivers/json.hpp"
#include "drivers/posix/printable.hpp"

namespace troupe {
namespace {

using Fields = nlohmann::ordered_json;

constexpr std::string_view run_mark = "run=";

std::atomic<LogFormat> present_format = LogFormat::text;
std::atomic<bool> is_forced = false;

// The line is ASCII, so that no control character reaches a terminal.
std::string json_line(const Fields& fields) {
  return fields.dump(-1, ' ', true, Fields::error_handler_t::replace);
}

std::string text_line(std::string_view message) {
  std::string line;
  for (const char c : message) {
    line += c == '\n' ? std::string(" | ") : std::string(1, c);
  }
  return printable_line(line);
}

Fields message_fields(const spdlog::details::log_msg& entry) {
  const auto level = spdlog::level::to_string_view(entry.level);
  Fields fields{{"at", format_instant(std::chrono::floor<Duration>(entry.time))},
                {"level", std::string(level.data(), level.size())}};
  std::string_view message(entry.payload.data(), entry.payload.size());
  if (const auto end = message.find(' '); message.starts_with(run_mark) && end < message.size()) {
    if (end > run_mark.size()) {
      fields["run"] = message.substr(run_mark.size(), end - run_mark.size());
    }
    message.remove_prefix(end + 1);
  }
  fields["message"] = message;
  return fields;
}

class LineFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    if (present_format == LogFormat::json) {
      out.append(json_line(message_fields(entry)) + '\n');
    } else {
      text_head_.format(entry, out);
      out.append(text_line({entry.payload.data(), entry.payload.size()}) + '\n');
    }
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override {
    return std::make_unique<LineFormatter>();
  }

 private:
  spdlog::pattern_formatter text_head_{"%Y-%m-%dT%H:%M:%S.%e%z %l ",
                                       spdlog::pattern_time_type::local, ""};
};

// This logger adds no prefix to its lines.
spdlog::logger& verbatim() {
  static const auto logger = [] {
    auto made = spdlog::stderr_logger_mt("verbatim");
    made->set_pattern("%v");
    return made;
  }();
  return *logger;
}

Fields event_fields(const Event& event) {
  Fields fields{{"at", format_instant(event.at)}, {"level", "info"}, {"event", event.kind}};
  const auto add = [&](const char* key, const auto& value) {
    if (value) {
      fields[key] = *value;
    }
  };
  add("run", event.run ? &event.run->text : nullptr);
  add("attempt", event.attempt);
  add("state", event.state);
  add("reason", event.reason);
  add("by", event.by);
  add("who", event.who.empty() ? nullptr : &event.who);
  add("message", event.message.empty() ? nullptr : &event.message);
  return fields;
}

std::string event_text(const Event& event) {
  std::string line(name_of(event.kind));
  if (event.run) {
    line += " run=" + event.run->text;
  }
  if (event.attempt) {
    line += fmt::format(" attempt={}", *event.attempt);
  }
  if (event.state && event.reason) {
    line += fmt::format(" state={} reason={}", name_of(*event.state), name_of(*event.reason));
  }
  return event.message.empty() ? line : line + ": " + event.message;
}

}  // namespace

void start_log(std::optional<LogFormat> forced) {
  is_forced = forced.has_value();
  present_format = forced.value_or(LogFormat::text);
  spdlog::set_default_logger(spdlog::stderr_logger_mt("node"));
  spdlog::default_logger()->set_formatter(std::make_unique<LineFormatter>());
}

void configure_log(LogFormat format) {
  if (!is_forced) {
    present_format = format;
  }
}

LogFormat log_format() { return present_format; }

void log_event(const Event& event) {
  if (present_format == LogFormat::json) {
    verbatim().info("{}", json_line(event_fields(event)));
  } else {
    spdlog::info("{}", event_text(event));
  }
}

}  // namespace troupe
