#include "drivers/cluster/certificates.hpp"

#include <functional>
#include <memory>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "drivers/cluster/revocation.hpp"
#include "drivers/posix/files.hpp"
#include "messages/ids.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr int lifetime_days = 3650;
constexpr std::size_t max_file_bytes = 1UL << 20;

template <auto Free>
struct Deleter {
  void operator()(auto* object) const { Free(object); }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, Deleter<Free>>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;
using Stream = Owned<BIO, BIO_free>;

struct Identity {
  Certificate certificate;
  Key key;
};

// Checks an OpenSSL call that fails only when memory runs out.
void must(bool worked) {
  if (!worked) {
    throw std::runtime_error("OpenSSL could not make a certificate");
  }
}

void extend(X509* certificate, X509* issuer, int kind, const char* value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      X509V3_EXT_conf_nid(nullptr, &context, kind, value));
  must(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
}

// Issues a certificate, or a self-signed CA certificate if `authority` is null.
Identity issue(const std::string& name, const Identity* authority) {
  Identity made{Certificate(X509_new()), Key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"))};
  must(made.certificate && made.key);
  X509* own = made.certificate.get();
  const auto& issuer = authority != nullptr ? *authority : made;
  const std::vector<unsigned char> common_name(name.begin(), name.end());
  X509_set_version(own, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(own),
                          std::stoull(RunId::generate().text, nullptr, 16));
  // The certificate is valid from yesterday, since another node's clock may be behind.
  X509_time_adj_ex(X509_getm_notBefore(own), -1, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(own), lifetime_days, 0, nullptr);
  must(X509_NAME_add_entry_by_NID(X509_get_subject_name(own), NID_commonName, V_ASN1_UTF8STRING,
                                  common_name.data(), static_cast<int>(name.size()), -1, 0) == 1);
  X509_set_issuer_name(own, X509_get_subject_name(issuer.certificate.get()));
  X509_set_pubkey(own, made.key.get());
  const auto add = std::bind_front(extend, own, issuer.certificate.get());
  add(NID_subject_key_identifier, "hash");
  if (authority == nullptr) {
    add(NID_basic_constraints, "critical,CA:TRUE,pathlen:0");
    add(NID_key_usage, "critical,keyCertSign");
  } else {
    add(NID_basic_constraints, "critical,CA:FALSE");
    add(NID_authority_key_identifier, "keyid");
    add(NID_ext_key_usage, "serverAuth,clientAuth");
  }
  must(X509_sign(own, issuer.key.get(), EVP_sha256()) > 0);
  return made;
}

Result<Done> write_new(const fs::path& file, mode_t mode, const std::function<int(BIO*)>& write) {
  const Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  const Stream stream(fd ? BIO_new_fd(fd.get(), BIO_NOCLOSE) : nullptr);
  return stream && write(stream.get()) == 1 ? Result<Done>()
                                            : system_failure("write " + file.string());
}

Result<Done> save(const Identity& identity, const fs::path& stem, std::vector<fs::path>& written) {
  written.insert(written.end(), {stem.string() + ".pem", stem.string() + ".key"});
  return write_new(written.back(), 0600,
                   [&](BIO* to) {
                     return PEM_write_bio_PrivateKey(to, identity.key.get(), nullptr, nullptr, 0,
                                                     nullptr, nullptr);
                   })
      .and_then([&](Done) {
        return write_new(stem.string() + ".pem", 0644, [&](BIO* to) {
          return PEM_write_bio_X509(to, identity.certificate.get());
        });
      });
}

// Without this callback, OpenSSL would ask for a passphrase at the terminal.
int no_passphrase(char* /*text*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

tl::unexpected<Failure> no_certificate(const fs::path& file) {
  return fail(Fault::invalid,
              fmt::format("cannot read a PEM certificate from {}; `troupe certs DIR "
                          "NAME...` makes those of the nodes and their authority",
                          file.string()));
}

Result<Identity> load_identity(const fs::path& certificate, const fs::path& key) {
  const auto open = [](const fs::path& file) { return Stream(BIO_new_file(file.c_str(), "r")); };
  Identity identity;
  if (const auto stream = open(certificate)) {
    identity.certificate.reset(PEM_read_bio_X509(stream.get(), nullptr, no_passphrase, nullptr));
  }
  if (const auto stream = open(key)) {
    identity.key.reset(PEM_read_bio_PrivateKey(stream.get(), nullptr, no_passphrase, nullptr));
  }
  if (!identity.certificate) {
    return no_certificate(certificate);
  }
  if (!identity.key) {
    return fail(Fault::invalid, "cannot read a PEM key without a passphrase from " + key.string());
  }
  if (X509_check_private_key(identity.certificate.get(), identity.key.get()) != 1) {
    return fail(Fault::invalid, key.string() + " is not the key of " + certificate.string());
  }
  return identity;
}

Result<Done> verify(const Identity& identity, const TlsFiles& files) {
  const Owned<X509_STORE, X509_STORE_free> trusted(X509_STORE_new());
  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> check(X509_STORE_CTX_new());
  if (X509_STORE_load_file(trusted.get(), files.ca.c_str()) != 1) {
    return no_certificate(files.ca);
  }
  X509_STORE_CTX_init(check.get(), trusted.get(), identity.certificate.get(), nullptr);
  if (X509_verify_cert(check.get()) != 1) {
    return fail(Fault::invalid,
                fmt::format("{} does not vouch for {}: {}", files.ca.string(), files.cert.string(),
                            X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get()))));
  }
  return Done{};
}

}  // namespace

Result<std::vector<fs::path>> make_certificates(const fs::path& folder,
                                                const std::vector<std::string>& names) {
  std::error_code error;
  for (const auto& name : names) {
    if (fs::exists(folder / (name + ".pem"), error) ||
        fs::exists(folder / (name + ".key"), error)) {
      return fail(Fault::conflict, fmt::format("{} has files for {} already; remove them first",
                                               folder.string(), name));
    }
  }
  fs::create_directories(folder, error);
  std::vector<fs::path> written;
  const bool is_new = !fs::exists(folder / "ca.pem", error);
  const auto authority = is_new ? issue("Troupe " + RunId::generate().text, nullptr)
                                : load_identity(folder / "ca.pem", folder / "ca.key");
  auto saved = authority.and_then([&](const Identity& identity) {
    return is_new ? save(identity, folder / "ca", written) : Done{};
  });
  for (const auto& name : names) {
    saved = saved.and_then(
        [&](Done) { return save(issue(name, &*authority), folder / name, written); });
  }
  return saved.map([&](Done) { return written; });
}

Result<Credentials> load_credentials(const TlsFiles& files) {
  const auto checked = load_identity(files.cert, files.key).and_then([&](const Identity& identity) {
    return verify(identity, files).map([&](Done) {
      return fingerprint_of(identity.certificate.get());
    });
  });
  if (!checked) {
    return failure_of(checked);
  }
  Credentials credentials{.fingerprint = *checked};
  for (const auto& [copy, file] :
       {std::pair(&credentials.ca, files.ca), std::pair(&credentials.cert, files.cert),
        std::pair(&credentials.key, files.key)}) {
    const Fd original(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    auto made = memory_file(read_up_to(original.get(), max_file_bytes));
    if (!made) {
      return failure_of(made);
    }
    *copy = std::move(*made);
  }
  return credentials;
}

}  // namespace troupe
