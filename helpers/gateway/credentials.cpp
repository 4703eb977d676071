#include "helpers/gateway/credentials.hpp"

#include "drivers/secrets/secret_command.hpp"

namespace troupe::gateway {

std::vector<ProviderHeader> Credentials::current() {
  const std::scoped_lock lock(mutex_);
  return headers_;
}

tl::expected<bool, std::string> Credentials::renew(const std::vector<ProviderHeader>& refused) {
  const std::scoped_lock lock(mutex_);
  if (secrets_in(headers_) != secrets_in(refused)) {
    return true;  // Another call has renewed them meanwhile.
  }
  for (auto& header : headers_) {
    auto value = header.renewal ? run_secret_command(*header.renewal) : header.value;
    if (value && value->find_first_of("\r\n") != std::string::npos) {
      return tl::make_unexpected("its command printed more than one line");
    }
    if (!value) {
      return tl::make_unexpected(value.error());
    }
    header.value = std::move(*value);
  }
  return secrets_in(headers_) != secrets_in(refused);
}

}  // namespace troupe::gateway
