#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace judged::packages {

// How many bytes may still be written. Each file and folder counts as at least one block.
class Allowance {
 public:
  explicit Allowance(std::uint64_t bytes) : limit_{bytes}, left_{bytes} {}

  // Throws a Refusal.
  void take(std::uint64_t bytes);
  void take_file(std::uint64_t bytes) { take(std::max<std::uint64_t>(bytes, 4096)); }

 private:
  std::uint64_t limit_;
  std::uint64_t left_;
};

// A file's name without its extension, if that is an archive's.
std::optional<std::string> archive_stem(const std::filesystem::path& file);

// Unpacks into `folder`, which is empty and private. `name` is for messages. Throws a Refusal.
void extract_archive(const std::filesystem::path& file, const std::string& name,
                     const std::filesystem::path& folder, Allowance& allowance);

}  // namespace judged::packages
