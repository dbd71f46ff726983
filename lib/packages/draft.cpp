#include "packages/draft.hpp"

#include "base/file.hpp"

namespace judged::packages {

std::string bytes_of(const Content& content) {
  const auto* path = std::get_if<std::filesystem::path>(&content);
  return path != nullptr ? read_file(*path) : std::get<std::string>(content);
}

std::uint64_t size_of(const Content& content) {
  const auto* path = std::get_if<std::filesystem::path>(&content);
  return path != nullptr ? std::filesystem::file_size(*path) : std::get<std::string>(content).size();
}

}  // namespace judged::packages
