#pragma once

#include <cstdint>
#include <string>

#include "messages/monitoring.hpp"
#include "messages/names.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

struct ListenAddress {
  std::string ip = "127.0.0.1";  // The address is IPv4 or IPv6, without brackets.
  std::uint16_t port = 8740;

  [[nodiscard]] std::string text() const {
    return (ip.find(':') == std::string::npos ? ip : '[' + ip + ']') + ':' + std::to_string(port);
  }

  friend bool operator==(const ListenAddress&, const ListenAddress&) = default;
};

enum class LogFormat : std::uint8_t { text, json };

constexpr auto names(LogFormat /*tag*/) {
  return name_table<LogFormat>({{LogFormat::text, "text"}, {LogFormat::json, "json"}});
}

struct Notify {
  SecretRef url;
  NotifyOn on{{RunState::failed, RunState::timed_out, RunState::unknown_exit}};
};

}  // namespace troupe
