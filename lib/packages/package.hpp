#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace judged::packages {

class Workshop;

// A file or folder that a format has recognised. An archive has been unpacked into a folder by now.
// Paths are relative to it, or start with `path`.
struct Package {
  using Path = std::filesystem::path;

  Path path;
  std::string name;  // the folder's or file's name; an archive's without its extension
  Path bounds;       // canonical: what the user named, or the unpacked archive. No link may leave it.

  Workshop* workshop{};  // without one, no test can be generated

  bool has(const Path& part) const;
  // The first of `parts` that exists.
  std::optional<Path> first_of(const std::vector<Path>& parts) const;
  // Its name for messages.
  std::string shown(const Path& part) const;
  // The real path of a regular file within the bounds.
  Path file(const Path& part) const;
  // A small file, as plain_text().
  std::string text(const Path& part) const;
  // As entries_of(), but it refuses a folder outside the bounds.
  std::vector<Path> list(const Path& part) const;
};

// Sorted by bytes, without hidden files and what other systems leave behind. Empty unless it is a folder.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& file);

// Compares runs of digits as numbers.
bool in_natural_order(const std::filesystem::path& left, const std::filesystem::path& right);

// For a message: the first few, and how many more there are.
std::string some_of(const std::vector<std::string>& names);

// For a package that is damaged.
[[noreturn]] void bad_package(const std::string& message);
// For one that is sound, but would be judged wrongly.
[[noreturn]] void unsupported(const std::string& feature, const std::string& remedy = "");

}  // namespace judged::packages
