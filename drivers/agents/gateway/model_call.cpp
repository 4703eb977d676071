#include "drivers/agents/gateway/model_call.hpp"

#include <utility>

#include "drivers/agents/gateway/rules/rate_limits.hpp"

namespace troupe::gateway {
namespace {

constexpr int too_many_requests = 429;
constexpr std::size_t examined_error_bytes = 64UL << 10;
constexpr Duration between_signs_of_waiting = std::chrono::seconds(1);

}  // namespace

ModelCall::ModelCall(const Upstream& upstream, Route route, ModelRequest request,
                     JobConnection& job, Ledger& ledger)
    : route_(std::move(route)),
      request_(std::move(request)),
      job_(job),
      ledger_(ledger),
      reader_(upstream.api, request_.body.size()),
      mask_({upstream.key.value_or("")}) {}

std::optional<Rejection> ModelCall::run(ProviderLines& lines) {
  if (route_.metered) {
    const auto admitted = ledger_.admit(priced(reader_.usage()));
    if (!admitted) {
      return admitted.error();
    }
    entry_ = *admitted;
  }
  auto rejection = send_until_answered(lines);
  if (entry_) {
    ledger_.close(*entry_);
  }
  return rejection;
}

std::optional<Rejection> ModelCall::send_until_answered(ProviderLines& lines) {
  for (int waits = 0;; ++waits) {
    ProviderExchange exchange(lines, route_, request_.body, job_.hang_up_fd());
    const auto head = exchange.read_head();
    if (!head) {
      return go_unanswered(exchange);
    }
    ledger_.show_life();
    if (head->status < 300) {
      relay_success(exchange, *head);
      return std::nullopt;
    }
    if (relay_error(exchange, *head) || !wait_out(retry_delay(head->headers, waits, wall_time()))) {
      return std::nullopt;
    }
    estimate();
  }
}

std::optional<Rejection> ModelCall::go_unanswered(const ProviderExchange& exchange) {
  if (exchange.was_cancelled()) {
    return std::nullopt;  // The provider may be at work, so the estimate stands.
  }
  settle({});
  ledger_.set_rate_limited(false);
  return Rejection{502, mask_.masked("cannot reach the provider: " + exchange.failure())};
}

void ModelCall::relay_success(ProviderExchange& exchange, const ReplyHead& head) {
  ledger_.set_rate_limited(false);
  begin_reply(head);
  for (auto part = read_part(exchange); !part.empty(); part = read_part(exchange)) {
    reader_.feed(part);
    // An agent acts on the closing event, and does not wait for the stream to end.
    if (reader_.is_settled()) {
      settle(reader_.usage());
    } else {
      estimate();
    }
    job_.send_part(mask_.feed(part));
  }
  settle(reader_.usage());
  end_reply(exchange.ended_well() && reader_.is_complete());
}

bool ModelCall::relay_error(ProviderExchange& exchange, ReplyHead head) {
  settle({});
  std::string start;
  for (auto part = read_part(exchange); !part.empty(); part = read_part(exchange)) {
    if (start.append(part).size() >= examined_error_bytes) {
      break;
    }
  }
  const auto quota = exhausted_quota(head.status, mask_.masked(start));
  if (head.status == too_many_requests && !quota) {
    return false;
  }
  ledger_.set_rate_limited(false);
  if (quota) {
    ledger_.stop({Reason::provider_quota, mask_.masked(*quota)});
    std::erase_if(head.headers, [](const Header& each) { return each.name == no_retry.name; });
    head.headers.push_back(no_retry);
  }
  begin_reply(head);
  for (auto part = std::move(start); !part.empty(); part = read_part(exchange)) {
    job_.send_part(mask_.feed(part));
  }
  end_reply(exchange.ended_well());
  return true;
}

bool ModelCall::wait_out(Duration delay) {
  for (; delay > Duration::zero(); delay -= between_signs_of_waiting) {
    ledger_.set_rate_limited(true);  // Each time, since an answer to another call clears it.
    ledger_.show_life();
    if (job_.hangs_up_within(std::min(delay, between_signs_of_waiting))) {
      return false;
    }
  }
  return true;
}

std::string ModelCall::read_part(ProviderExchange& exchange) {
  auto part = exchange.read_part();
  if (!part.empty()) {
    ledger_.show_life();
  }
  return part;
}

void ModelCall::begin_reply(const ReplyHead& head) {
  auto headers = headers_for_job(head.headers);
  for (auto& header : headers) {
    header.value = mask_.masked(header.value);
  }
  job_.begin_reply({head.status, std::move(headers)});
}

// What the mask holds back of a cut reply may be the start of the key, and is dropped.
void ModelCall::end_reply(bool whole) {
  if (whole) {
    job_.send_part(mask_.finish());
    job_.end_reply();
  }
}

Usage ModelCall::priced(Usage tokens) const {
  tokens.turns = 1;
  tokens.cost_usd = cost_of(tokens, request_.price);
  return tokens;
}

void ModelCall::estimate() {
  if (entry_) {
    ledger_.estimate(*entry_, priced(reader_.usage()));
  }
}

void ModelCall::settle(const Usage& tokens) {
  if (entry_) {
    ledger_.settle(*entry_, priced(tokens));
  }
}

}  // namespace troupe::gateway
