#include "app/views/stream_json.hpp"

#include <boost/beast/core/detail/base64.hpp>

#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

namespace troupe {

namespace base64 = boost::beast::detail::base64;

void put_stream(View& view, const std::string& name, std::string bytes) {
  if (reading::valid_utf8_bytes(bytes) == bytes.size()) {
    view[name] = std::move(bytes);
    return;
  }
  std::string encoded(base64::encoded_size(bytes.size()), '\0');
  base64::encode(encoded.data(), bytes.data(), bytes.size());
  view[name + "Base64"] = std::move(encoded);
}

std::string take_stream(View& view, const std::string& name) {
  if (view.contains(name)) {
    return std::move(view[name].get_ref<std::string&>());
  }
  const auto& encoded = view.at(name + "Base64").get_ref<const std::string&>();
  std::string bytes(base64::decoded_size(encoded.size()), '\0');
  bytes.resize(base64::decode(bytes.data(), encoded.data(), encoded.size()).first);
  return bytes;
}

}  // namespace troupe
