#include "config/exec_request.hpp"

#include <limits>

#include "config/document/document.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"

namespace troupe {
namespace {

using namespace reading;

Result<Done> read_body(std::string_view json, const std::function<void(Fields&)>& read) {
  Report report("");
  const auto text = decode_text(json, report);
  if (const auto document = text ? parse_json(*text, report) : nullptr) {
    read_fields(Value(*document, report).required("send an object"), read);
  }
  return report.result(Done{}).map_error(
      [](const Problems& problems) { return Failure{Fault::invalid, describe(problems)}; });
}

std::vector<std::string> as_arguments(const Value& list) {
  std::vector<std::string> argv;
  if (const auto count = list.node().children.size();
      list.is(Node::Kind::list) && (count == 0 || count > max_exec_arguments)) {
    list.reject("must have 1 to 256 arguments, not " + std::to_string(count));
    return argv;
  }
  for (const auto& item : list.items()) {
    const auto word = as_text(item.required("give the argument as text"));
    if (!word) {
      continue;
    }
    if (word->size() > max_exec_argument_bytes) {
      item.reject("is longer than 32 KiB; put it in a file");
    } else if (argv.empty() && (word->empty() || word->starts_with('-'))) {
      item.reject("must name a program, not " + quote(*word));
    }
    argv.push_back(*word);
  }
  return argv;
}

std::optional<AttemptId> read_target(Fields& fields) {
  const auto run = as_name(fields["run"]);
  const auto number = as_int(fields["attempt"], 1, std::numeric_limits<int>::max());
  if (fields["node"] && run) {
    fields["node"].reject("cannot be set beside run, which is on one node already");
  }
  if (fields["run"] && !fields["attempt"]) {
    fields["attempt"].reject(
        "is missing; give the number that `troupe show` has for it (--attempt N)");
  } else if (fields["attempt"] && !fields["run"]) {
    fields["run"].reject("is missing; name the run whose attempt is meant");
  }
  return run && number ? std::optional(AttemptId{{*run}, *number}) : std::nullopt;
}

}  // namespace

Result<ExecRequest> read_exec_request(std::string_view json) {
  ExecRequest request;
  bool interactive = false;
  const auto read = read_body(json, [&](Fields& fields) {
    for (const auto* key : {"stdin", "tty", "interactive", "stream"}) {
      interactive = interactive || (fields[key] && fields[key].node().text != "false");
    }
    request.id = as_id(fields["id"]).value_or(RunId::generate().text);
    request.argv = as_arguments(fields["argv"].required("give the command as a list of arguments"));
    assign(request.timeout, as_duration(fields["timeout"]));
    request.attempt = read_target(fields);
    assign(request.node, as_name(fields["node"]));
  });
  if (interactive) {
    return tl::unexpected(no_interactive_exec());
  }
  return read.map([&](Done) { return std::move(request); });
}

Result<ExecDecision> read_exec_decision(std::string_view json) {
  std::optional<std::string> word;
  const auto read = read_body(json, [&](Fields& fields) {
    word = as_one_of(fields["decision"].required("say allow-once or deny"), {"allow-once", "deny"});
  });
  return read.map(
      [&](Done) { return word == "allow-once" ? ExecDecision::allow_once : ExecDecision::deny; });
}

Failure no_interactive_exec() {
  return {Fault::unsupported_capability,
          "an exec is one request and one result, with no standard input, terminal or stream; give "
          "the command its input as a file or as arguments"};
}

}  // namespace troupe
