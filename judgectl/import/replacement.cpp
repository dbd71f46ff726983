#include "judgectl/import/replacement.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "judgectl/cli/page.hpp"
#include "packages/interruption.hpp"
#include "packages/package.hpp"
#include "protocol/import_record.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

// Without a record of its import, these may well be the old package's, and would not fit the new one.
constexpr std::string_view keys_of_judging =
    "checker interactor evaluator scorer graders groups overrides harness io_mode input_file output_file "
    "stop_at_first_failure";

class Merger {
 public:
  Merger(packages::Draft& draft, const fs::path& bank, const Json& old_entry)
      : draft_{draft},
        old_{old_entry},
        data_{bank / "data" / draft.id},
        statements_{bank / "statement"},
        record_{protocol::ImportRecord::read_in(data_)} {}

  Replacement merge() {
    for (const auto& [key, value] : old_.items()) merge_field(key, value);
    for (const auto& [key, value] : draft_.entry.items()) {
      if (!old_.contains(key)) done_.changes.push_back(key + " is now " + short_text(value));
    }
    merge_statement();
    compare_tests();
    compare_files(data_, draft_.files, false);
    compare_files(statements_ / (draft_.id + ".files"), draft_.public_files, true);
    return done_;
  }

 private:
  static std::string short_text(const Json& value) {
    const std::string text = to_text(value);
    return text.size() > 60 ? std::string{head(text, 57)} + "…" : text;
  }

  void merge_field(const std::string& key, const Json& value) {
    const Json fresh = draft_.entry.value(key, Json{});
    if (is_one_of(key, "test_point_count file_prefix") || value == fresh ||
        (key == "name" && fresh.is_null() && value == draft_.id))
      return;
    const bool is_by_hand = record_ ? value != record_->entry.value(key, Json{})
                                    : fresh.is_null() && !is_one_of(key, keys_of_judging);
    if (!is_by_hand) {
      done_.changes.push_back(fmt::format("{} was {}, and is {}", key, short_text(value),
                                          fresh.is_null() ? "gone" : "now " + short_text(fresh)));
      return;
    }
    done_.kept.push_back(key);
    if (record_ && fresh != record_->entry.value(key, Json{}))
      done_.changes.push_back(fmt::format("{} stays {}, though the package now has {}", key,
                                          short_text(value), short_text(fresh)));
    draft_.entry[key] = value;
    keep_programs_of(value);
  }

  // A checker that was added by hand needs its folder.
  void keep_programs_of(const Json& value) {
    if (value.is_structured()) {
      for (const Json& part : value) keep_programs_of(part);
    }
    const fs::path named =
        value.is_string() && value.get_ref<const std::string&>().size() < 200 ? value.get<std::string>() : "";
    if (named.empty() || named.is_absolute() || named.native().starts_with('.') ||
        !fs::is_directory(data_ / *named.begin()))
      return;
    for (const auto& entry : fs::recursive_directory_iterator{data_ / *named.begin()}) {
      if (entry.is_regular_file())
        draft_.files.try_emplace(entry.path().lexically_relative(data_), entry.path());
    }
  }

  void merge_statement() {
    const fs::path file = statements_ / (draft_.id + ".md");
    std::string old = fs::exists(file) ? read_file(file) : "";
    if (old == draft_.statement) return;
    const bool is_edited = record_ && !old.empty() && sha256(old) != record_->statement_hash;
    if (is_edited && sha256(draft_.statement) == record_->statement_hash) {
      done_.kept.emplace_back("the statement");
      draft_.statement = std::move(old);
    } else {
      done_.changes.emplace_back(is_edited ? "the statement changed, which undoes the edits by hand"
                                           : "the statement changed");
    }
  }

  static bool holds(const fs::path& file, const packages::Content& content) {
    packages::check_for_stop();
    return fs::is_regular_file(file) && fs::file_size(file) == packages::size_of(content) &&
           read_file(file) == packages::bytes_of(content);
  }

  void compare_tests() {
    const Json count = old_.value("test_point_count", Json{});
    if (count.is_number() && count != draft_.tests.size())
      done_.changes.push_back(
          fmt::format("it had {}, and has {}", counted(count, "test"), draft_.tests.size()));
    Words changed;
    for (std::size_t index = 0; index < draft_.tests.size(); ++index) {
      const std::string stem = data_ / (draft_.id + std::to_string(index + 1));
      if (fs::exists(stem + ".in") && !(holds(stem + ".in", draft_.tests[index].input) &&
                                        holds(stem + ".ans", draft_.tests[index].answer)))
        changed.push_back(draft_.test_names.at(index));
    }
    if (!changed.empty()) done_.changes.push_back("these tests changed: " + packages::some_of(changed));
  }

  // The tests, at the top of the data folder, are compared apart.
  void compare_files(const fs::path& folder, const std::map<std::string, packages::Content>& files,
                     bool with_top) {
    Words changed;
    Words gone;
    for (const auto& [name, content] : files) {
      if (!holds(folder / name, content)) changed.push_back(name);
    }
    std::error_code absent;
    for (const auto& entry : fs::recursive_directory_iterator{folder, absent}) {
      const fs::path name = entry.path().lexically_relative(folder);
      if (entry.is_regular_file() && (with_top || name.has_parent_path()) &&
          name != protocol::ImportRecord::path && !files.contains(name))
        gone.push_back(name);
    }
    if (!changed.empty())
      done_.changes.push_back("these files are new or changed: " + packages::some_of(changed));
    if (!gone.empty()) done_.changes.push_back("these files are gone: " + packages::some_of(gone));
  }

  packages::Draft& draft_;
  const Json& old_;
  fs::path data_;
  fs::path statements_;
  std::optional<protocol::ImportRecord> record_;
  Replacement done_;
};

}  // namespace

Replacement merge_hand_edits(packages::Draft& draft, const fs::path& bank, const Json& old_entry) {
  return Merger{draft, bank, old_entry}.merge();
}

}  // namespace judged::ctl
