#include "messages/network.hpp"

namespace troupe {

std::string as_word(const RefusedHost& refused) {
  return refused.cause == RefusedHost::Cause::unlisted
             ? refused.host
             : refused.host + '=' + std::string(name_of(refused.cause));
}

RefusedHost refusal_from_word(std::string_view word) {
  const auto equals = word.find('=');
  const auto cause = equals == std::string_view::npos
                         ? std::nullopt
                         : from_name<RefusedHost::Cause>(word.substr(equals + 1));
  return {std::string(word.substr(0, equals)), cause.value_or(RefusedHost::Cause::unlisted)};
}

}  // namespace troupe
