#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

// Hashes and tokens, all in lower-case hexadecimal. Link judged_digest.
namespace judged {

// For bytes that come in parts.
class Digest {
 public:
  enum class Kind { sha256, sha512, md5 };

  explicit Digest(Kind kind = Kind::sha256);
  Digest& add(std::string_view bytes);
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string md5(std::string_view bytes);
std::string sha256(std::string_view bytes);
std::string sha256_of_file(const std::string& path);
// 128 bits that nobody can guess.
std::string random_token();

}  // namespace judged
