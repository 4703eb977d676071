#include "drivers/http/chat.hpp"

#include <memory>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "drivers/http/web.hpp"
#include "drivers/json.hpp"
#include "drivers/secrets/secrets.hpp"
#include "messages/text/strings.hpp"

namespace troupe::http {
namespace {

std::string error_code(const std::string& body, const std::string& url) {
  std::string code(reading::trim(body));
  const bool is_code = code.size() <= 40 &&
                       code.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  return is_code && url.find(code) == std::string::npos ? code : "";
}

Result<ChatResponse> post_now(const SecretRef& secret, const std::string& text) {
  const auto url = read_secret(secret).map(
      [](const std::string& read) { return std::string(reading::trim(read)); });
  if (!url) {
    return fail(Fault::invalid, "`notify.url` is missing: " + url.error());
  }
  // Without a scheme libcurl would choose http, and send the secret in the clear.
  if (!url->starts_with("https://") && !url->starts_with("http://")) {
    return fail(Fault::invalid, "`notify.url` must lead to a URL that starts with https://");
  }
  return fetch(
             {"POST", *url, {{"Content-Type", "application/json"}}, to_text(Json{{"text", text}})})
      .map([&](const WebResponse& response) {
        return ChatResponse{response.status, error_code(response.body, *url), response.retry_after};
      });
}

}  // namespace

PostToChat make_chat_poster() {
  return [thread = std::make_shared<boost::asio::thread_pool>(1)](
             const SecretRef& url, const std::string& text,
             const std::function<void(Result<ChatResponse>)>& then) {
    boost::asio::post(*thread, [=] { then(post_now(url, text)); });
  };
}

}  // namespace troupe::http
