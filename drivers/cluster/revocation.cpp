#include "drivers/cluster/revocation.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include "drivers/posix/fd.hpp"

namespace troupe {
namespace {

struct PeerConnection {
  std::string certificate;
  Fd socket;  // This is a duplicate, so its number cannot pass to another file.
};

struct Revocations {
  std::mutex mutex;
  std::string own;
  std::vector<std::string> revoked;
  std::map<const void*, PeerConnection> connections;

  [[nodiscard]] bool has(const std::string& certificate) const {
    return std::ranges::count(revoked, certificate) > 0;
  }
};

// The object is never destroyed, since OpenSSL may free a connection while the process exits.
Revocations& revocations() {
  static auto& shared = *new Revocations();
  return shared;
}

int verify_peer(X509_STORE_CTX* check, void* /*argument*/) {
  const auto* connection = static_cast<const SSL*>(
      X509_STORE_CTX_get_ex_data(check, SSL_get_ex_data_X509_STORE_CTX_idx()));
  const int verdict = X509_verify_cert(check);
  const auto* shown = SSL_get_certificate(connection);
  auto& shared = revocations();
  const std::scoped_lock lock(shared.mutex);
  if (verdict != 1 || shown == nullptr || fingerprint_of(shown) != shared.own) {
    return verdict;
  }
  auto peer = fingerprint_of(X509_STORE_CTX_get0_cert(check));
  if (shared.has(peer)) {
    X509_STORE_CTX_set_error(check, X509_V_ERR_CERT_REVOKED);
    return 0;
  }
  shared.connections[connection] = {std::move(peer),
                                    Fd(::fcntl(SSL_get_fd(connection), F_DUPFD_CLOEXEC, 0))};
  return 1;
}

void on_new_context(void* context, void* /*data*/, CRYPTO_EX_DATA* /*all*/, int /*index*/,
                    long /*number*/, void* /*argument*/) {
  SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(context), verify_peer, nullptr);
}

void on_connection_freed(void* connection, void* /*data*/, CRYPTO_EX_DATA* /*all*/, int /*index*/,
                         long /*number*/, void* /*argument*/) {
  auto& shared = revocations();
  const std::scoped_lock lock(shared.mutex);
  shared.connections.erase(connection);
}

}  // namespace

std::string fingerprint_of(const X509* certificate) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  X509_digest(certificate, EVP_sha256(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void check_peers_of(std::string own_fingerprint) {
  revocations().own = std::move(own_fingerprint);
  SSL_CTX_get_ex_new_index(0, nullptr, on_new_context, nullptr, nullptr);
  SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, on_connection_freed);
}

void revoke_certificates(std::vector<std::string> fingerprints) {
  auto& shared = revocations();
  const std::scoped_lock lock(shared.mutex);
  shared.revoked = std::move(fingerprints);
  for (const auto& [key, connection] : shared.connections) {
    if (shared.has(connection.certificate)) {
      ::shutdown(connection.socket.get(), SHUT_RDWR);
    }
  }
}

}  // namespace troupe
