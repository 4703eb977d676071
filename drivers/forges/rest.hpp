#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "drivers/forges/field.hpp"
#include "drivers/forges/forge.hpp"
#include "drivers/forges/poll_meter.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/http/web.hpp"

// Calls to a forge's JSON API.
namespace troupe::forges {

constexpr int max_pages = 200;
constexpr std::size_t max_thread = 1000;

using http::url_encoded;

// Cuts UTF-8 text to at most that many bytes, on a character boundary.
std::string cut_to(std::string text, std::size_t bytes);

// Returns the newest 1,000 of both lists, oldest first.
std::vector<Comment> merged_by_time(std::vector<Comment> comments, std::vector<Comment> more);

// A token that cannot be read is `denied`, or `transient` if its command failed.
ForgeResult<std::string> read_token(const SecretRef& token);

tl::unexpected<ForgeError> forge_error(ForgeError::Kind kind, std::string message);

// Fails, with the time to wait, if this thread polls and polls have had their share.
ForgeResult<Done> within_poll_share(PollMeter::Need need);

struct Call {
  std::string method = "GET";
  std::string path;  // The path starts at the API's root, and includes the query.
  std::string body;  // The body is JSON, or empty.
};

// Returns the query of the next page, if there is one. Only the query is taken from an answer, so
// that the answer cannot choose where the token is sent.
using NextPage = std::optional<std::string> (*)(const Call& call, const http::WebResponse& page);

// Takes the next page's query from the header `Link: <...>; rel="next"`.
std::optional<std::string> next_by_link(const Call& call, const http::WebResponse& page);

// A client is cheap, and is made anew for each piece of work so that it has the current token.
struct Rest {
  std::string root;
  std::map<std::string, std::string> headers;
  std::string secret;  // The secret is masked in messages, since a forge may repeat it.
  NextPage next_page = next_by_link;
  // Until this time the forge may not know a new token yet, so a call that gets 401 is sent again.
  Instant token_known_by;

  // Sends the call, and returns what `read` makes of the answer's JSON.
  template <class Read>
  ForgeResult<std::invoke_result_t<Read, Field>> ask(const Call& call, Read read) const {
    return send(call).and_then([&](const auto& answer) { return take(call, answer, read); });
  }

  template <class Read>
  auto get(std::string path, Read read) const {
    return ask({.path = std::move(path)}, read);
  }

  // Shows each page's JSON to `visit`, until that returns false. Past 200 pages it is `refused`.
  ForgeResult<void> each_page(std::string path,
                              const std::function<bool(const Field&)>& visit) const;

  // Returns what `read` makes of each of a list's last 1,000 items.
  template <class Read>
  ForgeResult<std::vector<std::invoke_result_t<Read, Field>>> list(std::string path,
                                                                   Read read) const {
    std::vector<std::invoke_result_t<Read, Field>> items;
    const auto collect = [&](const Field& page) {
      for (const auto& item : page.items()) {
        items.push_back(read(item));
      }
      keep_last(items);
      return true;
    };
    return each_page(std::move(path), collect).map([&] { return std::move(items); });
  }

  // Returns what `read` makes of a list's first items. It leaves out those for which that is
  // nothing.
  template <class Item, class Read>
  ForgeResult<std::vector<Item>> first_of(std::string path, std::size_t limit, Read read) const {
    std::vector<Item> items;
    const auto collect = [&](const Field& page) {
      const auto entries = page.items();
      for (const auto& entry : entries) {
        if (std::optional<Item> item = read(entry); item && items.size() < limit) {
          items.push_back(std::move(*item));
        }
      }
      return !entries.empty() && items.size() < limit;
    };
    return each_page(std::move(path), collect).map([&] { return std::move(items); });
  }

  // Sends a call whose answer matters only for its status.
  ForgeResult<Done> tell(const Call& call) const;

  // Returns the bytes at a path. A forge may redirect to its storage, which gets no header.
  ForgeResult<std::string> download(const std::string& path, Credentials credentials) const;

  // `send` and `take` are the two halves of `ask`, for a caller that treats some status specially.
  // `send` follows what has moved.
  ForgeResult<http::WebResponse> send(const Call& call) const;

  template <class Read>
  ForgeResult<std::invoke_result_t<Read, Field>> take(const Call& call,
                                                      const http::WebResponse& answer,
                                                      Read read) const {
    if (answer.status / 100 != 2) {
      return tl::make_unexpected(error_of(call, answer));
    }
    const auto json = Field::parse(answer.body);
    auto value = read(json);
    if (json.problem()) {
      return unreadable(call, json);
    }
    return value;
  }

  ForgeError error_of(const Call& call, const http::WebResponse& answer) const;
  tl::unexpected<ForgeError> unreadable(const Call& call, const Field& json) const;

  template <class Item>
  static void keep_last(std::vector<Item>& items) {
    if (items.size() > max_thread) {
      items.erase(items.begin(), items.end() - max_thread);
    }
  }
};

}  // namespace troupe::forges
