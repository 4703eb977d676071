#include <algorithm>
#include <array>
#include <exception>
#include <sstream>
#include <string>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "config/document/document.hpp"
#include "config/document/tree_builder.hpp"
#include "messages/text/strings.hpp"
#include "messages/text/wording.hpp"

namespace troupe::reading {
namespace {

using Kind = Node::Kind;

// Throwing is the only way to stop yaml-cpp. The reason is in the report.
struct Stopped : std::exception {};

constexpr auto no_break_space_advice =
    "invalid YAML: a no-break space stands where a blank is needed; use an ordinary one";

// YAML takes a no-break space for a letter, which joins a key, a dash or an indentation to what
// follows. After a key on the same line, a dash or a colon is just text.
bool has_no_break_space_for_a_blank(std::string_view text, bool follows_a_key) {
  const bool joins = text.starts_with("-\u00a0") || text.find(":\u00a0") != std::string_view::npos;
  return text.starts_with(no_break_space) || (joins && !follows_a_key);
}

class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(Report& report) : report_(&report), tree_(report) {}

  [[nodiscard]] NodePtr root() const { return tree_.root(); }
  [[nodiscard]] int last_line() const { return line_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++documents_ > 1) {
      stop(mark, "a second YAML document starts here; a file holds only one");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    go_on_if(tree_.scalar(Kind::null, "", enter(mark), anchor));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    go_on_if(tree_.alias(anchor, enter(mark)));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (valid_utf8_bytes(value) < value.size()) {
      stop(mark, R"(the escapes \N and \_ are not supported; write \u0085 or \u00a0)");
    }
    if (tag == "?" &&
        has_no_break_space_for_a_blank(value, after_scalar_ && line_ == mark.line + 1)) {
      stop(mark, no_break_space_advice);
    }
    go_on_if(
        tree_.scalar(tag == "?" ? Kind::plain : Kind::quoted, value, enter(mark, tag), anchor));
    after_scalar_ = true;
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    go_on_if(tree_.open(Kind::list, enter(mark, tag), anchor));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    go_on_if(tree_.open(Kind::mapping, enter(mark, tag), anchor));
  }
  void OnSequenceEnd() override { go_on_if(tree_.close()); }
  void OnMapEnd() override { go_on_if(tree_.close()); }

 private:
  // Returns the value's line. An ignored tag would silently eat the first word of `!urgent fix`.
  int enter(const YAML::Mark& mark, std::string_view tag = "?") {
    if (tag != "?" && tag != "!" && tag != "tag:yaml.org,2002:str") {
      stop(mark, "the tag " + quote(tag) + " is not supported; quote text that starts with !");
    }
    line_ = mark.line + 1;
    after_scalar_ = false;
    return line_;
  }

  [[noreturn]] void stop(const YAML::Mark& mark, const std::string& message) {
    report_->add(mark.line + 1, message);
    throw Stopped();
  }

  static void go_on_if(bool accepted) {
    if (!accepted) {
      throw Stopped();
    }
  }

  Report* report_;
  TreeBuilder tree_;
  int documents_ = 0;
  int line_ = 1;
  bool after_scalar_ = false;
};

struct SyntaxHint {
  std::string_view pattern;
  std::string_view advice;
};

// The first pattern that the offending line contains decides the advice.
std::string_view advice_for(std::string_view line) {
  constexpr std::string_view star = R"(quote text that starts with *, as in "*/5 * * * *")";
  constexpr std::string_view at = R"(quote text that starts with @, as in "@daily")";
  constexpr std::string_view brace = R"(quote text that holds a placeholder, as in "{run_id}.log")";
  constexpr auto hints = std::to_array<SyntaxHint>({
      {.pattern = "\t", .advice = "indent with spaces, not tabs"},
      {.pattern = "\u00a0", .advice = "the line holds a no-break space; use an ordinary one"},
      {.pattern = "```", .advice = "remove the Markdown fence"},
      {.pattern = ": *", .advice = star},
      {.pattern = ": @", .advice = at},
      {.pattern = "- @", .advice = at},
      {.pattern = "\\",
       .advice = "a backslash starts an escape in double quotes; use single quotes"},
      {.pattern = "}/", .advice = brace},
      {.pattern = "}.", .advice = brace},
      {.pattern = "={", .advice = brace},
      {.pattern = "/{", .advice = brace},
  });
  const auto* hint = std::ranges::find_if(hints, [&](const SyntaxHint& each) {
    return line.find(each.pattern) != std::string_view::npos;
  });
  return hint != hints.end()
             ? hint->advice
             : R"(check the indentation and the brackets, and quote text that holds ": ")";
}

void report_syntax(const YAML::Exception& error, std::string_view text, int last_line,
                   Report& report) {
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    report.add(last_line, "invalid YAML: a quotation mark on or after this line is never closed");
    return;
  }
  const auto lines = split(text.substr(0, text.find_last_not_of('\n') + 1), '\n');
  const auto index = std::min(static_cast<std::size_t>(error.mark.line), lines.size() - 1);
  // A line with a no-break space reads as text, which may cause an error only some lines later.
  for (auto at = std::min(static_cast<std::size_t>(last_line - 1), index); at <= index; ++at) {
    if (has_no_break_space_for_a_blank(trim(lines[at]), false)) {
      report.add(static_cast<int>(at) + 1, no_break_space_advice);
      return;
    }
  }
  report.add(static_cast<int>(index) + 1,
             "invalid YAML: " + excerpt(error.msg) + "; " + std::string(advice_for(lines[index])));
}

// Rejects input that yaml-cpp would mishandle before it sends an event.
bool is_fit_to_parse(std::string_view text, Report& report) {
  // yaml-cpp queues up all that follows an open bracket, at 200 bytes for each further one.
  // Brackets in strings count here too, so this limit is far above the real one.
  constexpr int max_open_brackets = 10'000;
  int open_brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    open_brackets += c == '[' || c == '{' ? 1 : 0;
    open_brackets -= c == ']' || c == '}' ? 1 : 0;
    if (open_brackets > max_open_brackets) {
      report.add(line_at(text, at), "brackets are nested deeper than the limit of 64 levels");
      return false;
    }
    // YAML forbids control characters, and yaml-cpp takes one of them for the end of the file.
    if (is_control(c) && c != '\t' && c != '\n') {
      report.add(line_at(text, at), "invalid YAML: the line holds a control character; remove it");
      return false;
    }
  }
  return true;
}

}  // namespace

NodePtr parse_yaml(std::string_view text, Report& report) {
  if (!is_fit_to_parse(text, report)) {
    return nullptr;
  }
  // yaml-cpp overlooks an unclosed quotation mark if the text ends in a line break.
  std::istringstream input(std::string(text) + (text.ends_with('\n') ? "#" : "\n#"));
  YamlEvents events(report);
  try {
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(events)) {
    }
    return events.root();
  } catch (const YAML::Exception& error) {
    report_syntax(error, text, events.last_line(), report);
    return nullptr;
  } catch (const Stopped&) {
    return nullptr;
  }
}

}  // namespace troupe::reading
