#include "base/digest.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <sys/random.h>

#include <array>

#include "base/file.hpp"

namespace judged {
namespace {

std::string in_hex(std::span<const unsigned char> bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

void require_of_openssl(bool succeeded) {
  if (!succeeded) throw std::runtime_error{"OpenSSL cannot compute a hash. Check its configuration."};
}

}  // namespace

Digest::Digest(Kind kind) : context_{EVP_MD_CTX_new(), EVP_MD_CTX_free} {
  const EVP_MD* method = kind == Kind::md5 ? EVP_md5() : kind == Kind::sha512 ? EVP_sha512() : EVP_sha256();
  require_of_openssl(context_ && EVP_DigestInit_ex(context_.get(), method, nullptr) == 1);
}

Digest& Digest::add(std::string_view bytes) {
  require_of_openssl(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  return *this;
}

std::string Digest::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  require_of_openssl(EVP_DigestFinal_ex(context_.get(), digest.data(), &size) == 1);
  return in_hex({digest.data(), size});
}

std::string md5(std::string_view bytes) { return Digest{Digest::Kind::md5}.add(bytes).finish(); }

std::string sha256(std::string_view bytes) { return Digest{}.add(bytes).finish(); }

std::string sha256_of_file(const std::string& path) {
  const Fd file = open_file(path);
  Digest digest;
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = read_some(file.get(), buffer)) digest.add({buffer.data(), count});
  return digest.finish();
}

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_errno("getentropy");
  return in_hex(bytes);
}

}  // namespace judged
