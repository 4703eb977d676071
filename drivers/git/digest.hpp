#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace troupe {

// A Digest computes one of the hashes by which git and LFS name contents.
class Digest {
 public:
  enum class Algorithm : std::uint8_t { sha1, sha256 };

  explicit Digest(Algorithm algorithm);

  Digest& add(std::string_view bytes);
  [[nodiscard]] std::string bytes();
  [[nodiscard]] std::string hex();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// Returns the id that git gives a file with these bytes.
std::string blob_id(std::string_view bytes, Digest::Algorithm algorithm);

std::string to_hex(std::string_view bytes);

}  // namespace troupe
