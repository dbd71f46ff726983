#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <stdexcept>

#include "base/text.hpp"

namespace judged {

struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Typed reading of an object from outside: the config, a problem, a request, a package's settings. Null means
// absent. A value that does not fit throws BadValue, which names the key and what it takes.
// It remembers what it was asked for, so each thread needs its own copy.
class Fields {
 public:
  enum class Typing {
    strict,  // a program wrote it, so each value must have its JSON type
    loose,   // a person or a model did: numbers and text stand in for each other, and one text for a list
    untyped  // as loose, and also true for text, 1 for true, and one section for a list of them
  };

  // A file that follows the use of its keys across all its sections, and words its own faults.
  class Origin {
   public:
    enum class Use { looked_for, opened, ignored, read };

    virtual ~Origin() = default;
    virtual void note(const nlohmann::json& object, const std::string& prefix, const std::string& key,
                      Use use) = 0;
    // Throws, in place of BadValue. `found` is "" if the key is missing.
    virtual void refuse(const std::string& path, const std::string& found, const std::string& wanted) = 0;
  };

  Fields();
  // Borrows `object` and `origin`.
  explicit Fields(const nlohmann::json& object, Typing typing = Typing::loose, Origin* origin = nullptr);
  // YAML, or JSON if the name ends in .json. Link judged_yaml for this one.
  static Fields from_file(const std::filesystem::path& path);

  std::optional<std::string> text(const std::string& key) const;
  std::optional<double> number(const std::string& key, double least = -HUGE_VAL,
                               double most = HUGE_VAL) const;
  std::optional<double> positive(const std::string& key) const;
  std::optional<std::int64_t> integer(const std::string& key, std::int64_t least, std::int64_t most) const;
  std::optional<bool> flag(const std::string& key) const;
  // One of `choices`; in any case unless the typing is strict.
  std::optional<std::string> choice(const std::string& key, const Words& choices) const;
  std::optional<Words> texts(const std::string& key) const;
  // A list, or one text split at `separators`.
  std::optional<Words> words(const std::string& key, std::string_view separators = " \t\r\n") const;
  // Empty if absent.
  Fields section(const std::string& key) const;
  std::vector<Fields> sections(const std::string& key) const;
  // Whatever it is; null if absent.
  const nlohmann::json& value(const std::string& key) const;

  std::string required_text(const std::string& key) const;
  // A string, which is not copied.
  std::string_view required_view(const std::string& key, std::size_t max_bytes) const;
  double required_number(const std::string& key, double least, double most) const;
  std::int64_t required_integer(const std::string& key, std::int64_t least, std::int64_t most) const;
  std::string required_choice(const std::string& key, const Words& choices) const;
  Fields required_section(const std::string& key) const;
  std::vector<Fields> required_sections(const std::string& key, std::size_t most) const;

  // Counts these keys, between spaces, as read, with all that they hold.
  void ignore(std::string_view keys) const;
  // The same for a key that changes nothing while it has such a value. The words are in lower case.
  void ignore_if(const std::string& key, const Words& harmless) const;
  void ignore_if(const std::string& key, double harmless) const;

  // These fields, with `defaults` for the keys that they lack.
  Fields over(const Fields& defaults) const;

  // None of the following counts as reading a key.
  bool has(const std::string& key) const { return peek(key) != nullptr; }
  bool has_number(const std::string& key) const;
  bool has_section(const std::string& key) const;
  Words all_keys() const;
  // Without comments, which start with "_".
  Words keys() const;
  // Those of these keys that it has, with their values.
  std::string as_json(const Words& keys) const;
  // The key's name in a message, such as "tests[2].input".
  std::string path_of(const std::string& key) const { return prefix_ + key; }

  struct Unknown {
    std::string key;
    std::string meant;  // the known key that it resembles, or ""
  };
  // The keys that nothing has asked for.
  std::vector<Unknown> unknown() const;
  // Where a misspelt key would change a verdict, or widen a request to everything.
  void refuse_unknown() const;
  Words known() const { return {known_.begin(), known_.end()}; }

  [[noreturn]] void reject(const std::string& key, const std::string& wanted) const;

 private:
  const Fields& holder_of(const std::string& key) const;
  const nlohmann::json* peek(const std::string& key) const;
  const nlohmann::json* take(const std::string& key, Origin::Use use = Origin::Use::read) const;
  Fields inner(const nlohmann::json& object, const std::string& name) const;
  std::optional<std::string> as_text(const nlohmann::json& value) const;
  double as_number(const nlohmann::json& value) const;

  std::shared_ptr<const nlohmann::json> object_;
  Typing typing_;
  Origin* origin_;
  std::string prefix_;
  std::shared_ptr<const Fields> defaults_;
  mutable std::set<std::string> known_;  // unless the origin keeps them
};

}  // namespace judged
