#include "packages/package.hpp"

#include <algorithm>
#include <cstring>

#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/encoding.hpp"
#include "packages/staging.hpp"
#include "protocol/refusal.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_package_text_bytes = 16U << 20U;

fs::path resolved_in(const Package& package, const fs::path& part) {
  std::error_code error;
  fs::path real = fs::canonical(package.path / part, error);
  if (error == std::errc::permission_denied) throw fs::filesystem_error{"read", package.path / part, error};
  if (error && package.has(part))
    bad_package(package.shown(part) + " is a link to a file that is missing. Restore that.");
  if (error) bad_package(package.shown(part) + " is missing. Restore it.");
  if (!is_within(real, package.bounds))
    bad_package(package.shown(part) + " leads outside the package. Put a copy of the file in its place.");
  return real;
}

}  // namespace

bool Package::has(const Path& part) const {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path / part, ignored));
}

std::optional<fs::path> Package::first_of(const std::vector<Path>& parts) const {
  const auto found = std::ranges::find_if(parts, [this](const Path& part) { return has(part); });
  return found == parts.end() ? std::nullopt : std::optional{path / *found};
}

std::string Package::shown(const Path& part) const { return (path / part).lexically_relative(path); }

fs::path Package::file(const Path& part) const {
  Path real = resolved_in(*this, part);
  if (!fs::is_regular_file(real)) bad_package(shown(part) + " is not a regular file. Replace it with one.");
  return real;
}

std::string Package::text(const Path& part) const {
  const Path real = file(part);
  if (fs::file_size(real) > max_package_text_bytes)
    bad_package(shown(part) + " has more than 16 MB. Shorten it.");
  return plain_text(read_file(real), shown(part));
}

std::vector<fs::path> Package::list(const Path& part) const {
  if (!has(part)) return {};
  resolved_in(*this, part);
  return entries_of(path / part);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored)) return entries;
  for (const auto& entry : fs::directory_iterator{folder}) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && name != "__MACOSX" && name != "__pycache__" && name != "Thumbs.db")
      entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::string extension_of(const fs::path& file) { return lower_case(file.extension().native()); }

bool in_natural_order(const fs::path& left, const fs::path& right) {
  return ::strverscmp(lower_case(left.native()).c_str(), lower_case(right.native()).c_str()) < 0;
}

std::string some_of(const Words& names) {
  if (names.size() <= 5) return join(names);
  return join({names.begin(), names.begin() + 4}) + " and " + std::to_string(names.size() - 4) + " more";
}

void bad_package(const std::string& message) { throw protocol::Refusal{"bad_package", message}; }

void unsupported(const std::string& feature, const std::string& remedy) {
  throw protocol::Refusal{"unsupported",
                          "judged does not support " + feature + "." + (remedy.empty() ? "" : " " + remedy)};
}

}  // namespace judged::packages
