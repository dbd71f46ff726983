#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace judged {

struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Typed reading of an object that a person or a model wrote: the config, a runtime, a problem, a tool's
// arguments. Null means absent, and numbers and text stand in for each other. A value that does not fit
// throws BadValue, which names the key and what it takes.
class Fields {
 public:
  Fields();
  // Borrows `object`.
  explicit Fields(const nlohmann::json& object);
  // YAML, or JSON if the name ends in .json.
  static Fields from_file(const std::filesystem::path& path);

  std::optional<std::string> text(const std::string& key);
  std::optional<double> number(const std::string& key, double least, double most);
  std::optional<std::int64_t> integer(const std::string& key, std::int64_t least, std::int64_t most);
  std::optional<bool> flag(const std::string& key);
  // A list, or one text.
  std::optional<std::vector<std::string>> texts(const std::string& key);
  // A list, or one text split at `separators`.
  std::optional<std::vector<std::string>> words(const std::string& key,
                                                std::string_view separators = " \t\r\n");
  std::string required_text(const std::string& key);

  // Empty if absent.
  Fields section(const std::string& key);
  std::vector<Fields> sections(const std::string& key);

  // Those of these keys that it has, with their values.
  std::string as_json(const std::vector<std::string>& keys) const;

  bool has(const std::string& key) const;
  bool has_number(const std::string& key) const;
  bool has_section(const std::string& key) const;
  std::vector<std::string> all_keys() const;
  // Without comments, which start with "_".
  std::vector<std::string> keys() const;

  struct Unknown {
    std::string key;
    std::string meant;  // the known key that it resembles, or ""
  };
  // The keys that nothing has asked for.
  std::vector<Unknown> unknown() const;
  // Where a misspelt key would change a verdict, or widen a request to everything.
  void refuse_unknown() const;
  std::vector<std::string> known() const { return {known_.begin(), known_.end()}; }

  [[noreturn]] void reject(const std::string& key, const std::string& wanted) const;

 private:
  Fields(std::shared_ptr<const nlohmann::json> object, std::string prefix);
  const nlohmann::json* find(const std::string& key);

  std::shared_ptr<const nlohmann::json> object_;
  std::string prefix_;
  std::set<std::string> known_;
};

}  // namespace judged
