#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/fields.hpp"
#include "base/number.hpp"
#include "base/yaml.hpp"
#include "packages/package.hpp"

namespace judged::packages {

// A file of settings, and what a format's reader has made of it. To read a value is to promise that it is
// applied, since those that were never read become notes.
struct SettingsFile final : Fields::Origin {
  std::string name;
  Json values;
  std::map<const Json*, Use> used;
  std::map<const Json*, std::set<std::string>> missed;  // the keys that were looked for in each mapping
  Words repeated_keys;                                  // that have two values, of which the last was kept
  std::set<const Json*> ambiguous;                      // those of their values that may change a verdict

  void note(const Json& object, const std::string& prefix, const std::string& key, Use use) override;
  void refuse(const std::string& path, const std::string& found, const std::string& wanted) override;
};

// The settings of one package. It must outlast the Fields that it gives, which throw Refusals.
class SettingsFiles {
 public:
  explicit SettingsFiles(const Package& package);

  // What a file's keys can change.
  enum class Bearing { verdicts, no_verdict };

  // Each is empty if the file is absent.
  Fields yaml(const std::filesystem::path& file, Bearing bearing = Bearing::verdicts);
  Fields ini(const std::filesystem::path& file);
  // What its root element holds. Attributes and inner elements are keys alike.
  Fields xml(const std::filesystem::path& file);
  Fields add(std::string name, Json values);

  // Adds a note for each key that was not read or has two values. Refuses a known key in other case.
  void name_unread(Words& notes) const;

 private:
  const Package& package_;
  std::deque<SettingsFile> files_;
  YamlReader yaml_;  // one for all, since links can make one file stand for many
};

}  // namespace judged::packages
