#include "judgectl/cli/arguments.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <filesystem>

#include "base/file.hpp"
#include "base/number.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "packages/encoding.hpp"
#include "protocol/default_paths.hpp"

namespace judged::ctl {

double number_in(const std::string& option, const std::string& text, Digits digits, double least,
                 double most) {
  const auto number = parse_decimal(text);
  const bool whole = digits == Digits::whole;
  if (number && *number >= least && *number <= most && (!whole || std::trunc(*number) == *number))
    return *number;
  throw UsageError{fmt::format("{} takes a {}number from {} to {}, not {}.", option, whole ? "whole " : "",
                               least, most, in_quotes(text))};
}

Words Arguments::listed(const std::string& name) const {
  Words items;
  for (const std::string& part : split(join(all(name), ","), ",")) {
    const std::string item{trim(part)};
    if (std::ranges::find(items, item) != items.end())
      throw UsageError{name + " has " + in_quotes(item) + " twice. Name each once."};
    items.push_back(item);
  }
  if (items.empty()) throw UsageError{name + " is empty. Give names with commas between them."};
  return items;
}

Json Arguments::forwarded(const std::map<std::string, std::string>& keys) const {
  Json fields = Json::object();
  for (const auto& [option, key] : keys) {
    if (has(option)) fields[key] = at(option);
  }
  return fields;
}

std::string Arguments::socket() const {
  const char* variable = std::getenv("JUDGED_SOCKET");
  const bool is_set = variable != nullptr && *variable != '\0';
  return find("--socket").value_or(is_set ? variable : protocol::socket_to_connect_to().native());
}

std::uint64_t Arguments::max_unpacked_bytes() const {
  return static_cast<std::uint64_t>(number("--max-mb", Digits::decimal, 1, UINT32_MAX).value_or(4096)) << 20U;
}

protocol::Message ask_daemon(const Arguments& arguments, const protocol::Request& request) {
  ProgressBar bar{request.op};
  return protocol::Client{arguments.socket()}.call(
      request, [&](const Json& progress) { bar.show(progress.at("done"), progress.at("total")); });
}

// It may be a pipe, so its size is only known by reading.
std::string read_source(const std::string& path) {
  if (std::filesystem::is_directory(path)) throw UsageError{path + " is a folder. Name a source file."};
  const Fd file = open_file(path);
  std::string source;
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = read_some(file.get(), buffer)) {
    if (source.append(buffer.data(), count).size() > protocol::max_source_bytes) {
      throw Refusal{"too_large",
                    fmt::format("{} has more than the {} bytes that a source may have. Shorten it.", path,
                                protocol::max_source_bytes)};
    }
  }
  return packages::as_source_text(std::move(source), path);
}

}  // namespace judged::ctl
