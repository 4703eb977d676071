#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace troupe::gateway {

// A JsonScanner reports the scalars of a JSON text as it streams by, in constant memory. It
// validates nothing.
class JsonScanner {
 public:
  struct Scalar {
    // A path looks like /choices/finish_reason. An array adds nothing to it.
    std::string_view path;
    std::string_view text;  // A long text is cut short, and escapes are not decoded.
    std::size_t size = 0;
  };

  class Listener {
   public:
    virtual void on_scalar(const Scalar& scalar) = 0;
    virtual void on_document_end() = 0;

   protected:
    ~Listener() = default;
  };

  void feed(std::string_view bytes, Listener& listener);

 private:
  enum class Place : std::uint8_t { outside, in_string, after_backslash };

  void take_outside_string(char byte, Listener& listener);
  void keep(char byte);
  void end_key();
  void end_value(Listener& listener);
  void close_container(Listener& listener);
  [[nodiscard]] bool is_reporting() const;

  Place place_ = Place::outside;
  std::size_t depth_ = 0;
  std::vector<std::size_t> containers_;  // This holds the length of each open container's path.
  std::string path_;
  std::string token_;
  std::size_t token_size_ = 0;
};

}  // namespace troupe::gateway
