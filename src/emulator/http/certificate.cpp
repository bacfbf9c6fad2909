#include "emulator/http/certificate.hpp"

#include <memory>
#include <random>
#include <stdexcept>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace tm1flow::emulator::http {
namespace {

constexpr long seconds_per_day = 86400;

void check(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL could not make a certificate.");
}

template <class Object>
std::unique_ptr<Object, void (*)(Object*)> owned(Object* object, void (*release)(Object*)) {
  check(object != nullptr);
  return {object, release};
}

template <class Write>
std::string pem(Write write) {
  const auto memory = owned(BIO_new(BIO_s_mem()), BIO_vfree);
  check(write(memory.get()) == 1);
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace

identity make_loopback_identity() {
  const auto key = owned(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto certificate = owned(X509_new(), X509_free);
  X509* const x509 = certificate.get();
  X509_NAME* const name = X509_get_subject_name(x509);
  const auto* common_name = reinterpret_cast<const unsigned char*>("tm1flow emulator");
  const auto hosts =
      owned(X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1"),
            X509_EXTENSION_free);
  check(X509_set_version(x509, X509_VERSION_3) == 1);
  check(ASN1_INTEGER_set_uint64(X509_get_serialNumber(x509), std::uint64_t{std::random_device()()} + 1) == 1);
  check(X509_gmtime_adj(X509_getm_notBefore(x509), -seconds_per_day) != nullptr);
  check(X509_gmtime_adj(X509_getm_notAfter(x509), 365 * seconds_per_day) != nullptr);
  check(X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, common_name, -1, -1, 0) == 1);
  check(X509_set_issuer_name(x509, name) == 1);
  check(X509_set_pubkey(x509, key.get()) == 1);
  check(X509_add_ext(x509, hosts.get(), -1) == 1);
  check(X509_sign(x509, key.get(), EVP_sha256()) > 0);
  return {pem([&](BIO* out) { return PEM_write_bio_X509(out, x509); }), pem([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace tm1flow::emulator::http
