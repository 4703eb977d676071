#include "drivers/git/digest.hpp"

#include <array>

#include <boost/algorithm/hex.hpp>
#include <openssl/evp.h>

namespace troupe {

Digest::Digest(Algorithm algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  EVP_DigestInit(context_.get(), algorithm == Algorithm::sha1 ? EVP_sha1() : EVP_sha256());
}

Digest& Digest::add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
  return *this;
}

std::string Digest::bytes() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  unsigned size = 0;
  EVP_DigestFinal(context_.get(), sum.data(), &size);
  return {sum.begin(), sum.begin() + size};
}

std::string Digest::hex() { return to_hex(bytes()); }

std::string blob_id(std::string_view bytes, Digest::Algorithm algorithm) {
  return Digest(algorithm).add("blob " + std::to_string(bytes.size()) + '\0').add(bytes).hex();
}

std::string to_hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  boost::algorithm::hex_lower(bytes, text.begin());
  return text;
}

}  // namespace troupe
