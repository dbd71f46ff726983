#pragma once

#include <map>
#include <optional>

#include "base/text.hpp"
#include "protocol/client.hpp"

namespace judged::ctl {

enum class Digits { whole, decimal };

// Throws a UsageError that names `option`.
double number_in(const std::string& option, const std::string& text, Digits digits, double least,
                 double most);

// What a command line gave for each parameter, by its name.
struct Arguments {
  std::map<std::string, Words> given;

  bool has(const std::string& name) const { return given.contains(name); }
  Words all(const std::string& name) const { return has(name) ? given.at(name) : Words{}; }
  const std::string& at(const std::string& name) const { return given.at(name).back(); }
  std::optional<std::string> find(const std::string& name) const {
    return has(name) ? std::optional{at(name)} : std::nullopt;
  }
  std::optional<double> number(const std::string& name, Digits digits, double least, double most) const {
    return has(name) ? std::optional{number_in(name, at(name), digits, least, most)} : std::nullopt;
  }

  // The items of an option that is given as "a,b", or several times.
  Words listed(const std::string& name) const;

  // A request's arguments from those options that were given. `keys` has the key for each option.
  Json forwarded(const std::map<std::string, std::string>& keys) const;
  // From --socket, or else the environment.
  std::string socket() const;
  // From --max-mb.
  std::uint64_t max_unpacked_bytes() const;
};

// Sends one request. Progress that the daemon reports is drawn under the request's name.
protocol::Message ask_daemon(const Arguments& arguments, const protocol::Request& request);

// Refuses a folder, and a file past the size that a source may have. Converts UTF-16.
std::string read_source(const std::string& path);

}  // namespace judged::ctl
