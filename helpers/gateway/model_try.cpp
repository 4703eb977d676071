#include "helpers/gateway/model_try.hpp"

#include <utility>

#include "helpers/gateway/rules/retries.hpp"

namespace troupe::gateway {
namespace {

using namespace std::chrono_literals;
using Kind = ProviderFault::Kind;

constexpr std::size_t examined_error_bytes = 64UL << 10;
constexpr std::size_t max_held_bytes = 2UL << 20;

// The hold is short, since an error before any output comes within moments, and a worker may time
// out while it has no headers.
constexpr Duration longest_hold_for_output = 3s;

}  // namespace

ModelTry::ModelTry(const ModelCall& call, std::optional<Ledger::EntryId> entry)
    : call_(call),
      entry_(entry),
      exchange_(call.provider.pool, with_credentials(call.route, credentials_), call.request.body,
                call.job.hang_up_fd()),
      reader_(call.provider.upstream.api, call.request.size) {}

ModelTry::~ModelTry() {
  if (entry_) {
    call_.ledger.close(*entry_);
  }
}

std::optional<ProviderFault> ModelTry::receive() {
  head_ = exchange_.read_head();
  std::optional<ProviderFault> fault;
  if (head_) {
    call_.ledger.send_heartbeat();
    fault = receive_body();
  } else {
    ended_ = true;
    fault = {exchange_.distrusts_certificate() ? Kind::permanent : Kind::outage,
             "the provider cannot be reached: " + exchange_.failure()};
  }
  account();
  if (!fault && entry_) {
    learn_prices();
  }
  if (fault) {
    fault->message = mask_.masked(fault->message);
  }
  return fault;
}

void ModelTry::learn_prices() const {
  call_.provider.markup = markup_of(usage(), call_.request.price);
  if (costs_more(reader_.billing().tier)) {
    call_.provider.tiers = Tiers::known;
  }
}

std::optional<ProviderFault> ModelTry::receive_body() {
  if (!has_good_status()) {
    while (held_.size() < examined_error_bytes && read_part()) {
      // An error's body is read only to classify the error.
    }
    return fault_in_reply(head_->status, held_);
  }
  // An agent acts on the closing event, and does not wait for the stream to end.
  while (!reader_.is_settled()) {
    if (must_release()) {
      release();
    }
    if (!read_part()) {
      break;
    }
  }
  return fault_at_end();
}

std::optional<ProviderFault> ModelTry::fault_at_end() const {
  if (const auto& error = reader_.error()) {
    return fault_in_event(*error);
  }
  if (reader_.is_complete()) {
    return std::nullopt;
  }
  if (!reader_.has_begun() && value_of(head_->headers, "content-type").starts_with("text/html")) {
    return ProviderFault{Kind::permanent, "the provider answered with a web page; check its `url`"};
  }
  return ProviderFault{Kind::outage,
                       "the provider's reply broke off" +
                           (exchange_.ended_well() ? "" : ": " + exchange_.failure())};
}

// Returns false once the reply has ended. What the mask holds back of a truncated reply may be the
// start of the key, and is dropped.
bool ModelTry::read_part() {
  if (ended_) {
    return false;
  }
  const auto raw = exchange_.read_part();
  ended_ = raw.empty();
  const auto part = ended_ && exchange_.ended_well() ? mask_.finish() : mask_.feed(raw);
  held_ += part;
  if (!ended_) {
    call_.ledger.send_heartbeat();
  }
  if (has_good_status()) {
    reader_.feed(part);
    if (reader_.has_output()) {
      call_.ledger.set_waiting(call_.job.socket(), std::nullopt);
    }
    account();
  }
  return !ended_;
}

// For a worker that is no agent, this waits until more has come or the hold has timed out.
bool ModelTry::must_release() {
  if (released_ || held_.size() >= max_held_bytes) {
    return true;
  }
  if (call_.provider.upstream.serves_agent) {
    return false;
  }
  const auto left = longest_hold_for_output - elapsed();
  return reader_.has_output() || left <= Duration::zero() || !exchange_.await_part(left);
}

void ModelTry::release() {
  if (head_ && !std::exchange(released_, true)) {
    auto headers = headers_for_job(head_->headers);
    for (auto& header : headers) {
      header.value = mask_.masked(header.value);
    }
    call_.job.begin_reply({head_->status, std::move(headers)});
  }
  call_.job.send_part(std::exchange(held_, {}));
}

std::optional<Rejection> ModelTry::deliver(const std::optional<ProviderFault>& fault) {
  if (!head_) {
    return Rejection{502, fault ? fault->message : ""};
  }
  const bool is_transient = fault && fault->is_transient();
  if (is_transient && released_ && call_.provider.upstream.serves_agent) {
    // Every agent retries a truncated stream, but not every error in a stream.
    return std::nullopt;
  }
  if (fault && !is_transient) {
    std::erase_if(head_->headers, [](const Header& each) { return each.name == no_retry.name; });
    head_->headers.push_back(no_retry);
  }
  do {
    release();
  } while (read_part());
  release();
  if (exchange_.ended_well() && (!has_good_status() || reader_.is_complete())) {
    call_.job.end_reply();
  }
  return std::nullopt;
}

void ModelTry::discard() {
  if (entry_ && !is_charged()) {
    call_.ledger.settle(*entry_, {});
  }
}

std::optional<Duration> ModelTry::asked_delay() const {
  return head_ ? gateway::asked_delay(head_->headers, wall_time()) : std::nullopt;
}

std::optional<CallFailure> ModelTry::refusal() const {
  if (!reader_.was_refused()) {
    return std::nullopt;
  }
  return CallFailure{Reason::provider_rejected, "the provider's safeguards stopped the model"};
}

Duration ModelTry::elapsed() const {
  return std::chrono::floor<Duration>(std::chrono::steady_clock::now() - sent_at_);
}

// When the job hangs up, the provider may be at work although it has sent nothing yet.
Usage ModelTry::usage() const {
  const bool failed = head_ && !has_good_status();
  const bool sent_nothing =
      ended_ && !was_abandoned() && !reader_.has_begun() && !reader_.has_output();
  return priced(failed || sent_nothing ? Usage{} : reader_.usage(elapsed()), reader_.billing(),
                call_.request.price);
}

void ModelTry::account() {
  if (entry_ && (ended_ || reader_.is_settled() || !has_good_status())) {
    call_.ledger.settle(*entry_, usage());
  } else if (entry_) {
    call_.ledger.estimate(*entry_, usage());
  }
}

}  // namespace troupe::gateway
