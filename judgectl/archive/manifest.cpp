#include "judgectl/archive/manifest.hpp"

#include <algorithm>
#include <optional>

#include "base/table.hpp"
#include "base/text.hpp"
#include "judgectl/cli/errors.hpp"

namespace judged::ctl {
namespace {

constexpr std::size_t digest_length = 64;
constexpr std::ptrdiff_t max_depth = 32;

// A line that starts with a backslash has these characters escaped by these letters.
constexpr std::string_view escaped_characters = "\\\n\r";
constexpr std::string_view escape_letters = "\\nr";

std::string escaped(const std::string& path) {
  std::string text;
  for (const char character : path) {
    const std::size_t index = escaped_characters.find(character);
    text +=
        index == std::string_view::npos ? std::string{character} : std::string{'\\', escape_letters[index]};
  }
  return text;
}

std::optional<std::string> unescaped(std::string_view text) {
  std::string path;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      path += text[i];
      continue;
    }
    const std::size_t index = ++i < text.size() ? escape_letters.find(text[i]) : std::string_view::npos;
    if (index == std::string_view::npos) return std::nullopt;
    path += escaped_characters[index];
  }
  return path;
}

[[noreturn]] void refuse_line(std::string_view line, const std::string& fault) {
  throw Refusal{"bad_archive", std::string{manifest_name} + " has the line " + in_quotes(line) + ", which " +
                                   fault + ". Pack the bank again."};
}

}  // namespace

std::string format_manifest(const Manifest& manifest) {
  std::string text;
  for (const auto& [path, digest] : manifest) {
    const std::string name = escaped(path);
    text.append(name == path ? "" : "\\").append(digest).append("  ").append(name).append("\n");
  }
  return text;
}

Manifest parse_manifest(std::string_view text) {
  Manifest manifest;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.empty()) continue;
    const bool has_escapes = line.starts_with('\\');
    const std::string_view rest = line.substr(has_escapes ? 1 : 0);
    if (rest.size() <= digest_length + 2 ||
        rest.find_first_not_of("0123456789abcdefABCDEF") != digest_length ||
        (rest.substr(digest_length, 2) != "  " && rest.substr(digest_length, 2) != " *")) {
      refuse_line(line, "is not a SHA-256 and a name");
    }
    const std::string_view name = rest.substr(digest_length + 2);
    const std::optional<std::string> path = has_escapes ? unescaped(name) : std::string{name};
    if (!path) refuse_line(name, "has an unknown escape");
    if (!manifest.emplace(checked_path(*path), lower_case(rest.substr(0, digest_length))).second)
      refuse_line(name, "repeats a name");
  }
  return manifest;
}

std::string checked_path(std::string_view path) {
  std::string_view plain = path;
  if (plain.starts_with("./")) plain.remove_prefix(2);
  if (plain.ends_with('/')) plain.remove_suffix(1);
  const bool shallow = std::ranges::count(plain, '/') < max_depth;
  const std::vector<std::string> parts = split(shallow ? plain : "", "/");
  bool safe = !parts.empty() && join(parts, "/") == plain;
  for (const std::string& part : parts)
    safe = safe && part != "." && part != ".." && part.find('\0') == std::string::npos;
  if (!safe) {
    throw Refusal{"bad_archive", "The path " + printable(in_quotes(path)) +
                                     " is not a plain path inside the bank, at most 32 deep. Pack the bank "
                                     "again without it."};
  }
  return std::string{plain};
}

}  // namespace judged::ctl
