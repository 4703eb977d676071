#include "config/decisions.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cctz/time_zone.h>

#include "config/document/markdown.hpp"
#include "config/document/text.hpp"
#include "messages/failure.hpp"
#include "messages/text/wording.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;
using namespace reading;

constexpr std::array<std::string_view, 4> bullet_keys{"id", "tags", "date", "superseded-by"};

// A no-break space would hide a heading.
std::string plain_text(std::string_view bytes, Report& report) {
  return with_ordinary_blanks(decode_text(bytes, report).value_or(""));
}

// Returns what a heading has in brackets at its start, unless that is a link.
std::optional<std::string> label_of(const Heading& heading) {
  const auto close = heading.text.find(']');
  if (!heading.text.starts_with('[') ||
      (close != std::string_view::npos && heading.text.substr(close).starts_with("]("))) {
    return std::nullopt;
  }
  return lower_case(trim(heading.text.substr(1, close - 1)));
}

bool mentions_a_status(const Heading& heading) {
  return std::ranges::any_of(names_of<DecisionStatus>(), [&](std::string_view name) {
    return lower_case(heading.text).find('[' + std::string(name) + ']') != std::string::npos;
  });
}

// Returns the line's heading if it begins an entry or ends one. A deeper heading belongs to the
// entry's body.
std::optional<Heading> boundary_at(const MarkdownLine& line) {
  const auto heading = heading_of(line);
  const bool has_status = heading && from_name<DecisionStatus>(label_of(*heading).value_or(""));
  return has_status || (heading && heading->is_proper && heading->level <= 2) ? heading
                                                                              : std::nullopt;
}

// Text saved from a terminal can have its colour codes in front of an entry's heading.
bool is_heading_behind_colours(MarkdownLine line) {
  const auto size = line.text.size();
  while (line.text.starts_with("\x1b[") && line.text.find('m') != std::string_view::npos) {
    line.text.remove_prefix(line.text.find('m') + 1);
  }
  const auto heading = line.text.size() < size ? heading_of(line) : std::nullopt;
  return heading && mentions_a_status(*heading);
}

std::optional<Bullet> own_bullet_at(const MarkdownLine& line) {
  const auto bullet = bullet_of(line);
  return bullet && std::ranges::count(bullet_keys, bullet->key) > 0 ? bullet : std::nullopt;
}

std::string id_for(std::string_view title) {
  auto id = boost::join(words_of(title), "-");
  return id.empty() ? "decision" : id;
}

class LedgerReader {
 public:
  explicit LedgerReader(Report& report) : report_(&report) {}

  std::vector<Decision> read(std::string_view text) && {
    const auto markdown = scan_markdown(text);
    for (const auto& line : markdown.lines) {
      if (const auto heading = boundary_at(line)) {
        read_heading(*heading, line.number);
      } else if (is_heading_behind_colours(line)) {
        report_->add(line.number, "a terminal's colour codes hide this entry; remove them");
      } else if (place_ != Place::outside) {
        read_line(line, entries_.back());
      }
    }
    if (const auto& open = markdown.unclosed) {
      report_->add(open->line,
                   "this block hides the rest of the file; close it with " + open->closer);
    }
    for (auto& entry : entries_) {
      entry.body = trim(entry.body);
    }
    return std::move(entries_);
  }

 private:
  enum class Place : std::uint8_t { outside, bullets, body };

  void read_heading(const Heading& heading, int line) {
    place_ = Place::outside;
    const auto label = label_of(heading);
    const auto status = from_name<DecisionStatus>(label.value_or(""));
    if (!status && (!label || heading.level == 1)) {
      if (mentions_a_status(heading)) {
        report_->add(line, "put the status first and plain, as in ## [rejected] TITLE");
      }
      return;
    }
    const auto close = heading.text.find(']');
    const auto title = close == std::string_view::npos ? "" : trim(heading.text.substr(close + 1));
    if (title.empty()) {
      report_->add(line, "an entry's heading needs a status and a title: ## [rejected] TITLE");
    } else if (!status) {
      report_->add(line, "the status cannot be " + quote(*label) + "; " +
                             suggest(*label, names_of<DecisionStatus>()));
    } else {
      entries_.push_back(
          {.status = *status, .title = std::string(title), .id = id_for(title), .line = line});
      place_ = Place::bullets;
    }
  }

  void read_line(const MarkdownLine& line, Decision& entry) {
    if (const auto bullet = place_ == Place::bullets ? own_bullet_at(line) : std::nullopt) {
      read_bullet(*bullet, entry);
      return;
    }
    // People add bullets of their own, such as an author.
    if (!is_blank(line.text) && !bullet_of(line)) {
      place_ = Place::body;
    }
    entry.body.append(line.text.substr(0, line.text.find_last_not_of(" \t") + 1)) += '\n';
  }

  static void read_bullet(const Bullet& bullet, Decision& entry) {
    if (bullet.value.empty()) {
      return;
    }
    if (bullet.key == "id") {
      entry.id = bullet.value;
    } else if (bullet.key == "tags") {
      std::ranges::move(split_tags(bullet.value), std::back_inserter(entry.tags));
    } else {
      (bullet.key == "date" ? entry.date : entry.superseded_by) = bullet.value;
    }
  }

  Report* report_;
  std::vector<Decision> entries_;
  Place place_ = Place::outside;
};

bool is_date(const std::string& text) {
  cctz::time_point<cctz::seconds> ignored;
  return text.size() == 10 && cctz::parse("%E4Y-%m-%d", text, cctz::utc_time_zone(), &ignored);
}

std::optional<std::string> objection_to(const Decision& decision) {
  auto lines = decision.tags;
  lines.insert(lines.end(), {decision.title, decision.id, decision.superseded_by.value_or("")});
  if (std::ranges::any_of(lines, [](const std::string& line) {
        return std::ranges::any_of(line, is_control) || valid_utf8_bytes(line) < line.size();
      })) {
    return "a title, an id and a tag are each one line of UTF-8; put the rest in the body";
  }
  if (is_blank(decision.title)) {
    return "a decision needs a title";
  }
  if (decision.date && !is_date(*decision.date)) {
    return quote(*decision.date) + " is no date; write it like 2027-03-14";
  }
  if ((decision.status == DecisionStatus::superseded) ==
      is_blank(decision.superseded_by.value_or(""))) {
    return "the status superseded and --superseded-by ID go together; give both or neither";
  }
  return std::nullopt;
}

// Markdown's own escape keeps a line from being read as a part of the ledger.
std::string escaped_body(std::string_view body) {
  const auto markdown = scan_markdown(body);
  std::string text;
  for (const auto& line : markdown.lines) {
    const bool is_structure = boundary_at(line) || own_bullet_at(line);
    text.append(is_structure ? "\\" : "").append(is_structure ? trim(line.text) : line.text) +=
        '\n';
  }
  return markdown.unclosed ? text + markdown.unclosed->closer + '\n' : text;
}

std::string entry_text(const Decision& decision) {
  auto text = "## [" + std::string(name_of(decision.status)) + "] " + decision.title + '\n';
  const auto add_bullet = [&](const std::string& key, const std::string& value) {
    text += value.empty() ? "" : "- " + key + ": " + value + '\n';
  };
  add_bullet("id", decision.id);
  add_bullet("tags", boost::join(decision.tags, ", "));
  add_bullet("date", decision.date.value_or(""));
  add_bullet("superseded-by", decision.superseded_by.value_or(""));
  return decision.body.empty() ? text : text + '\n' + escaped_body(decision.body);
}

// Adds the entry after a blank line, with the line ending that the ledger's first line has.
std::string with_entry(std::string bytes, const std::string& entry) {
  const auto at = bytes.find_first_of("\r\n");
  const std::string ending =
      at == std::string::npos ? "\n" : bytes.substr(at, bytes.compare(at, 2, "\r\n") == 0 ? 2 : 1);
  if (bytes.empty()) {
    bytes = "# Decisions";
  }
  while (!bytes.ends_with(ending + ending)) {
    bytes += ending;
  }
  return bytes + boost::replace_all_copy(entry, "\n", ending);
}

}  // namespace

Loaded<std::vector<Decision>> parse_decisions(std::string_view bytes, const fs::path& file) {
  Report report(file);
  const auto text = plain_text(bytes, report);
  return report.result(LedgerReader(report).read(text));
}

Loaded<std::string> append_decision(std::string bytes, const fs::path& file, Decision decision) {
  const auto ledger = parse_decisions(bytes, file);
  if (!ledger) {
    return failure_of(ledger);
  }
  Report report("");
  decision.title = trim(plain_text(decision.title, report));
  decision.id = is_blank(decision.id) ? id_for(decision.title) : std::string(trim(decision.id));
  decision.body = trim(plain_text(decision.body, report));
  if (const auto objection = objection_to(decision)) {
    report.add(0, *objection);
  }
  if (const auto twin = std::ranges::find(*ledger, decision.id, &Decision::id);
      twin != ledger->end()) {
    report.include({{file, twin->line,
                     "this entry has the id " + quote(twin->id) +
                         " already; edit it, or give the new one another with --id"}});
  }
  // The result is parsed again, to check that the ledger is still within its size limit.
  return report.result(with_entry(std::move(bytes), entry_text(decision)))
      .and_then([&](const std::string& longer) {
        return parse_decisions(longer, file).map([&](const auto&) { return longer; });
      });
}

std::vector<std::string> split_tags(std::string_view list) {
  if (list.starts_with('[') && list.ends_with(']')) {
    list = list.substr(1, list.size() - 2);
  }
  std::vector<std::string> tags;
  for (const auto part : split(list, ',')) {
    if (!is_blank(part)) {
      tags.emplace_back(trim(part));
    }
  }
  return tags;
}

}  // namespace troupe
