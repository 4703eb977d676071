#include "drivers/http/web.hpp"

#include <algorithm>
#include <memory>

#include <boost/algorithm/string/case_conv.hpp>

#include "drivers/http/curl_setup.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe::http {
namespace {

struct BoundedBody {
  std::string& bytes;
  std::size_t max_mib;

  [[nodiscard]] bool overflows() const { return bytes.size() > max_mib << 20; }
};

std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, BoundedBody* body) {
  body->bytes.append(data, size);
  return body->overflows() ? 0 : size;
}

int on_progress(void* /*unused*/, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return should_stop() ? 1 : 0;
}

void read_head(CURL* transfer, WebResponse& response) {
  long status = 0;
  curl_off_t seconds = 0;
  curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(transfer, CURLINFO_RETRY_AFTER, &seconds);
  response.status = static_cast<int>(status);
  if (seconds > 0) {
    response.retry_after = std::chrono::seconds(std::min<curl_off_t>(seconds, 86'400));
  }
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(transfer, CURLH_HEADER, -1, header)) != nullptr;) {
    response.headers[boost::to_lower_copy(std::string(header->name))] = header->value;
  }
}

}  // namespace

Result<WebResponse> fetch(const WebRequest& request) {
  // Each thread has its own handle, so that its connections are reused.
  thread_local const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* transfer = handle.get();
  curl_easy_reset(transfer);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      return fail(Fault::invalid, "the value for the header " + name + " has a line break in it");
    }
    curl_slist_append(headers.get(), std::string(name).append(": ").append(value).c_str());
  }
  WebResponse response;
  BoundedBody body{response.body, request.max_answer_mib};
  set_route(transfer, request.url);
  curl_easy_setopt(transfer, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method != "GET") {
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t{std::ssize(request.body)});
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, request.body.data());
    // If a reused connection broke, libcurl would silently send the request a second time.
    curl_easy_setopt(transfer, CURLOPT_FRESH_CONNECT, 1L);
  }
  curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(transfer, CURLOPT_USERAGENT, "Troupe");
  curl_easy_setopt(transfer, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(transfer, CURLOPT_TIMEOUT, long{request.timeout.count()});
  curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(transfer, CURLOPT_XFERINFOFUNCTION, on_progress);
  curl_easy_setopt(transfer, CURLOPT_NOPROGRESS, 0L);
  if (const auto code = should_stop() ? CURLE_ABORTED_BY_CALLBACK : curl_easy_perform(transfer);
      code != CURLE_OK) {
    if (body.overflows()) {
      return fail(Fault::conflict,
                  "the answer is larger than " + std::to_string(body.max_mib) + " MiB");
    }
    const bool is_no_url = code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
    return fail(is_no_url ? Fault::invalid : Fault::unavailable, curl_easy_strerror(code));
  }
  read_head(transfer, response);
  return response;
}

}  // namespace troupe::http
