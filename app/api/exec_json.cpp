#include "app/api/exec_json.hpp"

#include "app/api/shape.hpp"
#include "app/api/stream_json.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

constexpr auto receipt_shape = [](auto& json, auto& receipt) {
  json("id", receipt.request.id);
  json("status", receipt.outcome.state);
  json.part("decision", receipt.ruling, &ExecRuling::decision);
  json("argv", receipt.request.argv);
  json.derived("timeout", format_duration(receipt.request.timeout));
  json.part("run", receipt.request.attempt, &AttemptId::run);
  json.part("attempt", receipt.request.attempt, &AttemptId::number);
  json("askedBy", receipt.asked_by);
  json.part("decidedBy", receipt.ruling, &ExecRuling::by);
  json("exitCode", receipt.outcome.exit_code);
  json("message", receipt.outcome.message);
  json.part("keeperPid", receipt.pids, &Pids::keeper);
  json("createdAt", receipt.created_at);
  json("deadline", receipt.deadline);
  json("endedAt", receipt.ended_at);
};

void ending_members(auto& json, auto& result) {
  json("id", result.id);
  json("state", result.state);
  json("exitCode", result.exit_code);
  json("signal", result.signal);
  json("truncated", result.truncated);
}

constexpr auto finished_shape = [](auto& json, auto& result) {
  json.derived("event", std::string("exec.finished"));
  ending_members(json, result);
  json("message", result.message);
};

constexpr auto result_shape = [](auto& json, auto& result) {
  ending_members(json, result);
  json("replayed", result.replayed);
  json("message", result.message);
};

// The streams go last, since an ordered object copies its members whenever it grows.
View with_streams(View view, std::string out, std::string err) {
  view.get_ref<View::object_t&>().reserve(view.size() + 2);
  put_stream(view, "stdout", std::move(out));
  put_stream(view, "stderr", std::move(err));
  return view;
}

}  // namespace

View capabilities_view() {
  return {{"capabilities", View::array({"exec"})},
          {"exec",
           {{"version", 1},
            {"maxArguments", max_exec_arguments},
            {"maxArgumentBytes", max_exec_argument_bytes},
            {"maxStreamBytes", max_exec_stream_bytes}}}};
}

View receipt_view(const ExecReceipt& receipt) { return shapes::write(receipt, receipt_shape); }

ExecReceipt read_receipt(const View& view) {
  return shapes::read<ExecReceipt>(view, receipt_shape);
}

View finished_view(const ExecReceipt& receipt, ExecOutput output) {
  const auto& outcome = receipt.outcome;
  const ExecResult result{.id = receipt.request.id,
                          .state = outcome.state,
                          .exit_code = outcome.exit_code,
                          .signal = outcome.signal,
                          .truncated = output.truncated,
                          .message = outcome.message};
  return with_streams(shapes::write(result, finished_shape), std::move(output.out),
                      std::move(output.err));
}

ExecResult read_finished(View event) {
  auto result = shapes::read<ExecResult>(event, finished_shape);
  result.out = take_stream(event, "stdout");
  result.err = take_stream(event, "stderr");
  return result;
}

View result_view(ExecResult result) {
  auto view = shapes::write(result, result_shape);
  return with_streams(std::move(view), std::move(result.out), std::move(result.err));
}

}  // namespace troupe
