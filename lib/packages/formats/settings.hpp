#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "packages/package.hpp"

namespace judged::packages {

// A finite decimal number, and nothing else but spaces.
std::optional<double> parse_decimal(std::string_view text);

// A file of settings, and what a format's reader has made of it.
struct SettingsFile {
  enum class Use { opened, whole };

  std::string name;
  Json values;
  std::map<const Json*, Use> used;
  std::map<const Json*, std::set<std::string>> asked;  // of each mapping, whether it has the key or not
  Words repeated_keys;                                 // that have two values, of which the last was kept
  std::set<const Json*> ambiguous;                     // those of their values that may change a verdict
};

// A mapping in a package's settings. A value of the wrong kind is refused, with the names of its file and
// key. To read a value is to promise that it is applied, since those that were never read become notes.
class Settings {
 public:
  Settings() = default;
  explicit Settings(SettingsFile& file) : layers_{{&file, &file.values, ""}} {}

  // These do not count as reading.
  bool has(const std::string& key) const { return peek(key) != nullptr; }
  bool has_section(const std::string& key) const { return has(key) && peek(key)->is_object(); }
  Words keys() const;

  std::optional<std::string> text(const std::string& key) const;
  // In lower case.
  std::optional<std::string> choice(const std::string& key, const Words& choices) const;
  std::optional<bool> flag(const std::string& key) const;
  std::optional<double> number(const std::string& key) const;
  std::optional<double> positive(const std::string& key) const;
  std::optional<std::int64_t> count(const std::string& key, std::int64_t least, std::int64_t most) const;
  // A list, or text that is split at spaces.
  std::optional<Words> words(const std::string& key) const;
  // The keys within these must still be read one by one. A lone mapping is a list of one.
  Settings section(const std::string& key) const;
  std::vector<Settings> sections(const std::string& key) const;

  // For keys that change no verdict, between spaces. It covers all that they hold.
  void ignore(std::string_view keys) const;
  // For a key that changes nothing while it has one of these values, which are in lower case.
  void ignore_if(const std::string& key, const Words& harmless) const;
  void ignore_if(const std::string& key, double harmless) const;

  // These settings, with `defaults` for the keys that they lack.
  Settings over(const Settings& defaults) const;

  [[noreturn]] void reject(const std::string& key, const std::string& wanted) const;

 private:
  struct Layer {
    SettingsFile* file;
    const Json* values;
    std::string prefix;  // such as "limits."
  };

  const Layer* layer_with(const std::string& key) const;
  const Json* peek(const std::string& key) const;
  const Json* take(const std::string& key, SettingsFile::Use use = SettingsFile::Use::whole) const;
  void mark_used(const std::string& key, SettingsFile::Use use = SettingsFile::Use::whole) const;
  Settings nested(const std::string& key, const Json& values) const;

  std::vector<Layer> layers_;  // the first that has a key decides
};

// The settings of one package. It must outlast the Settings that it gives.
class SettingsFiles {
 public:
  explicit SettingsFiles(const Package& package) : package_{package} {}

  // What a file's keys can change.
  enum class Bearing { verdicts, no_verdict };

  // Each is empty if the file is absent.
  Settings yaml(const std::filesystem::path& file, Bearing bearing = Bearing::verdicts);
  Settings ini(const std::filesystem::path& file);
  // What its root element holds. Attributes and inner elements are keys alike.
  Settings xml(const std::filesystem::path& file);
  Settings add(std::string name, Json values);

  // Adds a note for each key that was not read or has two values. Refuses a known key in other case.
  void name_unread(Words& notes) const;

 private:
  const Package& package_;
  std::deque<SettingsFile> files_;
  std::int64_t room_ = 64 << 20;  // in bytes, since aliases and links can make a little stand for much
};

}  // namespace judged::packages
