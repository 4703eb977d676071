#pragma once

#include <string>
#include <vector>

struct x509_st;

// CAF makes its own TLS contexts and knows no revocation, so these functions add that to OpenSSL
// for the whole process.
namespace troupe {

// Returns the certificate's SHA-256 in hexadecimal.
std::string fingerprint_of(const x509_st* certificate);

// From now on, a connection on which this process shows that certificate checks the peer's against
// the revoked ones. Call it once, before any such connection.
void check_peers_of(std::string own_fingerprint);

// Also cuts the open connections to peers that have one of these certificates.
void revoke_certificates(std::vector<std::string> fingerprints);

}  // namespace troupe
