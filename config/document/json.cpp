#include <sstream>
#include <string>
#include <utility>

#include <nlohmann/json.hpp>

#include "config/document/document.hpp"
#include "config/document/tree_builder.hpp"

namespace troupe::reading {
namespace {

using Json = nlohmann::json;
using Kind = Node::Kind;

// Drops the library's error code and position, and the input that it quotes, which may be secret.
std::string cause_of(const Json::exception& error) {
  std::string_view cause = error.what();
  const auto dash = cause.find(" - ");
  cause.remove_prefix(dash == std::string_view::npos ? cause.find(' ') + 1 : dash + 3);
  return std::string(cause.substr(0, cause.find("; last read")));
}

class JsonReader final : public Json::json_sax_t {
 public:
  JsonReader(std::string_view text, Report& report)
      : text_(text), input_(std::string(text)), report_(&report), tree_(report) {}

  NodePtr read() { return Json::sax_parse(input_, this) ? tree_.root() : nullptr; }

  bool null() override { return tree_.scalar(Kind::null, "", line()); }
  bool boolean(bool value) override { return literal(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return literal(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return literal(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return literal(text);
  }
  bool string(string_t& text) override { return tree_.scalar(Kind::quoted, text, line()); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool key(string_t& text) override { return string(text); }
  bool start_object(std::size_t /*size*/) override { return tree_.open(Kind::mapping, line()); }
  bool start_array(std::size_t /*size*/) override { return tree_.open(Kind::list, line()); }
  bool end_object() override { return tree_.close(); }
  bool end_array() override { return tree_.close(); }

  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    report_->add(line(),
                 "invalid JSON: " + cause_of(error) +
                     "; JSON has text in double quotes, and no comments or trailing commas");
    return false;
  }

 private:
  bool literal(std::string text) { return tree_.scalar(Kind::literal, std::move(text), line()); }

  // Events carry no position, but the input knows how far it has been read. The last byte is left
  // out, since the parser finds the end of a number by reading past it.
  int line() {
    const std::streamoff consumed = input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    for (; counted_ + 1 < static_cast<std::size_t>(consumed); ++counted_) {
      line_ += text_[counted_] == '\n' ? 1 : 0;
    }
    return line_;
  }

  std::string_view text_;
  std::istringstream input_;
  Report* report_;
  TreeBuilder tree_;
  std::size_t counted_ = 0;
  int line_ = 1;
};

}  // namespace

NodePtr parse_json(std::string_view text, Report& report) {
  return JsonReader(text, report).read();
}

bool is_json(std::string_view text) { return Json::accept(text); }

}  // namespace troupe::reading
