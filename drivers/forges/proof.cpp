#include "drivers/forges/proof.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/algorithm/hex.hpp>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

namespace troupe::forges {
namespace {

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* buffer_of(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

// A digest that was left blank would match any other blank one, and so accept any secret.
void require_digest(const unsigned char* digest) {
  if (digest == nullptr) {
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  }
}

}  // namespace

std::string header_of(const Headers& headers, const std::string& name) {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

tl::unexpected<Rejection> reject(unsigned status, std::string message) {
  return tl::make_unexpected(Rejection{status, std::move(message)});
}

bool same_secret(std::string_view one, std::string_view other) {
  return CRYPTO_memcmp(sha256(one).data(), sha256(other).data(), SHA256_DIGEST_LENGTH) == 0;
}

std::string sha256(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  require_digest(SHA256(bytes_of(text), text.size(), buffer_of(digest)));
  return digest;
}

std::string hmac_sha256(std::string_view key, std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  require_digest(HMAC(EVP_sha256(), bytes_of(key), static_cast<int>(key.size()), bytes_of(text),
                      text.size(), buffer_of(digest), nullptr));
  return digest;
}

std::string to_hex(std::string_view bytes) {
  return boost::algorithm::hex_lower(std::string(bytes));
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(buffer_of(text), bytes_of(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(buffer_of(bytes), bytes_of(text), static_cast<int>(text.size()));
  const auto padding = std::ranges::count(text, '=');  // OpenSSL decodes it as zeros.
  if (size < padding) {
    return std::nullopt;
  }
  bytes.resize(static_cast<std::size_t>(size - padding));
  return bytes;
}

std::string basic_authorization(const std::string& user, const std::string& password) {
  return "Basic " + to_base64(user + ":" + password);
}

}  // namespace troupe::forges
