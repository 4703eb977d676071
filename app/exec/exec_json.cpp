#include "app/exec/exec_json.hpp"

#include "app/views/stream_json.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

std::optional<int> number_in(const View& view, const char* key) {
  return view.at(key).is_null() ? std::nullopt : std::optional(view.at(key).get<int>());
}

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

View receipt_view(const ExecReceipt& receipt) {
  const auto& request = receipt.request;
  const auto& attempt = request.attempt;
  const auto& ruling = receipt.ruling;
  return {{"id", request.id},
          {"status", receipt.outcome.state},
          {"decision", ruling ? View(ruling->decision) : View()},
          {"argv", request.argv},
          {"timeout", format_duration(request.timeout)},
          {"run", attempt ? View(attempt->run.text) : View()},
          {"attempt", attempt ? View(attempt->number) : View()},
          {"askedBy", receipt.asked_by},
          {"decidedBy", ruling ? View(ruling->by) : View()},
          {"exitCode", receipt.outcome.exit_code},
          {"message", receipt.outcome.message},
          {"keeperPid", receipt.pids ? View(receipt.pids->keeper) : View()},
          {"createdAt", format_instant(receipt.created_at)},
          {"deadline", format_instant(receipt.deadline)},
          {"endedAt", receipt.ended_at ? View(format_instant(*receipt.ended_at)) : View()}};
}

View finished_view(const ExecReceipt& receipt, ExecOutput output) {
  const auto& outcome = receipt.outcome;
  return with_streams({{"event", "exec.finished"},
                       {"id", receipt.request.id},
                       {"state", outcome.state},
                       {"exitCode", outcome.exit_code},
                       {"signal", outcome.signal},
                       {"truncated", output.truncated},
                       {"message", outcome.message}},
                      std::move(output.out), std::move(output.err));
}

ExecResult read_finished(View event) {
  return {.id = event.value("id", ""),
          .state = event.value("state", ""),
          .exit_code = number_in(event, "exitCode"),
          .signal = number_in(event, "signal"),
          .out = take_stream(event, "stdout"),
          .err = take_stream(event, "stderr"),
          .truncated = event.value("truncated", false),
          .message = event.value("message", "")};
}

View result_view(ExecResult result) {
  return with_streams({{"id", result.id},
                       {"state", result.state},
                       {"exitCode", result.exit_code},
                       {"signal", result.signal},
                       {"truncated", result.truncated},
                       {"replayed", result.replayed},
                       {"message", result.message}},
                      std::move(result.out), std::move(result.err));
}

}  // namespace troupe
