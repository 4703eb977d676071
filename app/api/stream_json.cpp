#include "app/api/stream_json.hpp"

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

View log_view(LogPiece piece) {
  View view{{"next", piece.next}, {"skipped", piece.skipped}};
  put_stream(view, "text", std::move(piece.bytes));
  return view;
}

LogPiece read_log_piece(View view) {
  return {take_stream(view, "text"), view["next"], view["skipped"]};
}

}  // namespace troupe
