#include "config/cron_pattern.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <sstream>
#include <utility>
#include <vector>

#include "messages/failure.hpp"
#include "messages/text/strings.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

using reading::quote;
using Field = CronPattern::Field;

template <class T>
using Parsed = tl::expected<T, std::string>;

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto weekday_names = std::to_array<std::string_view>(
    {"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"});

struct FieldSpec {
  Field CronPattern::* member;
  std::string_view label;
  unsigned first;
  unsigned last;
  std::span<const std::string_view> names;

  // 7 is a second way to write Sunday.
  [[nodiscard]] bool is_weekday() const { return member == &CronPattern::weekdays; }
  [[nodiscard]] unsigned highest() const { return is_weekday() ? 7 : last; }
};

constexpr auto field_specs = std::to_array<FieldSpec>({
    {&CronPattern::seconds, "second", 0, 59, {}},
    {&CronPattern::minutes, "minute", 0, 59, {}},
    {&CronPattern::hours, "hour", 0, 23, {}},
    {&CronPattern::days, "day of the month", 1, 31, {}},
    {&CronPattern::months, "month", 1, 12, month_names},
    {&CronPattern::weekdays, "day of the week", 0, 6, weekday_names},
});

constexpr auto shorthands = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
});

struct Range {
  unsigned from;
  unsigned to;
};

bool is_wildcard(std::string_view text) { return text == "*" || text == "?" || text == "*/1"; }

Parsed<unsigned> parse_value(std::string_view text, const FieldSpec& spec) {
  for (unsigned i = 0; i < spec.names.size(); ++i) {
    if (text == spec.names[i] || text == spec.names[i].substr(0, 3)) {
      return spec.first + i;
    }
  }
  const auto number = reading::parse_number<unsigned>(text);
  if (!number || *number < spec.first || *number > spec.highest()) {
    return tl::make_unexpected("the " + std::string(spec.label) + " must be from " +
                               std::to_string(spec.first) + " to " +
                               std::to_string(spec.highest()) + ", not " + quote(text));
  }
  return *number;
}

// Before a step, a lone value is where the steps start.
Parsed<Range> parse_range(std::string_view text, bool stepped, const FieldSpec& spec) {
  if (is_wildcard(text)) {
    return Range{.from = spec.first, .to = spec.last};
  }
  const auto dash = text.find('-');
  const auto from = parse_value(text.substr(0, dash), spec);
  if (!from) {
    return failure_of(from);
  }
  if (dash == std::string_view::npos) {
    return Range{.from = *from, .to = stepped ? std::max(*from, spec.last) : *from};
  }
  const auto to = parse_value(text.substr(dash + 1), spec);
  if (!to) {
    return failure_of(to);
  }
  const bool ends_on_sunday = spec.is_weekday() && *to == 0 && *from > 0;
  if (*from > *to && !ends_on_sunday) {
    return tl::make_unexpected("the range " + quote(text) + " runs backwards; write it as two");
  }
  return Range{.from = *from, .to = ends_on_sunday ? spec.highest() : *to};
}

Parsed<unsigned> parse_step(std::string_view text, const FieldSpec& spec) {
  const auto longest = spec.last - spec.first + 1;
  const auto step = reading::parse_number<unsigned>(text);
  if (!step || *step == 0 || *step > longest) {
    return tl::make_unexpected("a step of the " + std::string(spec.label) + " must be from 1 to " +
                               std::to_string(longest) + ", not " + quote(text));
  }
  return *step;
}

Parsed<Field> parse_field(std::string_view text, const FieldSpec& spec) {
  Field field;
  for (const auto item : reading::split(text, ',')) {
    const auto slash = item.find('/');
    const bool stepped = slash != std::string_view::npos;
    const auto range = parse_range(item.substr(0, slash), stepped, spec);
    const auto step = parse_step(stepped ? item.substr(slash + 1) : "1", spec);
    if (!range || !step) {
      return range ? failure_of(step) : failure_of(range);
    }
    for (auto value = range->from; value <= range->to; value += *step) {
      field.set(spec.is_weekday() ? value % 7 : value);
    }
  }
  return field;
}

Parsed<std::vector<std::string>> six_fields(std::string_view text);

Parsed<std::vector<std::string>> expand_shorthand(std::string_view word) {
  reading::Names known;
  for (const auto& [name, pattern] : shorthands) {
    if (word == name) {
      return six_fields(pattern);
    }
    known.push_back(name);
  }
  return tl::make_unexpected("there is no such shorthand; " + reading::suggest(word, known));
}

Parsed<std::vector<std::string>> six_fields(std::string_view text) {
  std::vector<std::string> words;
  std::istringstream input(reading::lower_case(text));
  for (std::string word; input >> word;) {
    words.push_back(word);
  }
  if (words.size() == 1 && words[0].starts_with('@')) {
    return expand_shorthand(words[0]);
  }
  if (words.size() == field_specs.size() - 1) {
    words.insert(words.begin(), "0");
  }
  if (words.size() != field_specs.size()) {
    return tl::make_unexpected(
        "it needs five fields (minute, hour, day, month, weekday), or six with seconds first");
  }
  return words;
}

// A leap year has every date, and every weekday in every month.
bool can_fire(const CronPattern& pattern) {
  for (cctz::civil_day day(2000, 1, 1); day.year() == 2000; ++day) {
    if (pattern.matches(day)) {
      return true;
    }
  }
  return false;
}

}  // namespace

tl::expected<CronPattern, std::string> CronPattern::parse(std::string_view text) {
  const auto words = six_fields(text);
  if (!words) {
    return failure_of(words);
  }
  CronPattern pattern{.text = std::string(text)};
  for (std::size_t i = 0; i < field_specs.size(); ++i) {
    const auto field = parse_field((*words)[i], field_specs[i]);
    if (!field) {
      return failure_of(field);
    }
    pattern.*field_specs[i].member = *field;
  }
  const auto& hour = (*words)[2];
  const auto& day = (*words)[3];
  const auto& weekday = (*words)[5];
  pattern.wildcard_hour = hour.starts_with('*') || pattern.hours.count() == 24;
  pattern.either_day = !is_wildcard(day) && !is_wildcard(weekday);
  if (!can_fire(pattern)) {
    return tl::make_unexpected("it can never fire, since none of its months has such a day");
  }
  return pattern;
}

bool CronPattern::matches(cctz::civil_day day) const {
  // cctz counts from Monday.
  const bool by_weekday = weekdays[(static_cast<std::size_t>(cctz::get_weekday(day)) + 1) % 7];
  const bool by_date = days[static_cast<std::size_t>(day.day())];
  return months[static_cast<std::size_t>(day.month())] &&
         (either_day ? by_date || by_weekday : by_date && by_weekday);
}

}  // namespace troupe
