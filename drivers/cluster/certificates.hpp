#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/cluster.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe {

// Writes NAME.pem and NAME.key for each name, and before that ca.pem and ca.key unless the folder
// has them. It replaces no file. Returns the files that it wrote.
Result<std::vector<std::filesystem::path>> make_certificates(const std::filesystem::path& folder,
                                                             const std::vector<std::string>& names);

// The credentials are copied into memory, since CAF reads the files for each connection and cannot
// survive their loss.
struct Credentials {
  Fd ca;
  Fd cert;
  Fd key;
  std::string fingerprint;
};

// Fails unless the key matches the certificate, and the certificate is valid today under the CA.
Result<Credentials> load_credentials(const TlsFiles& files);

}  // namespace troupe
