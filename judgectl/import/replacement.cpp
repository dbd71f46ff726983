#include "judgectl/import/replacement.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/cli/page.hpp"
#include "packages/formats/test_files.hpp"
#include "packages/interruption.hpp"
#include "packages/package.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

// Without a record of its import, these may well be the old package's, and would not fit the new one.
constexpr std::string_view keys_of_judging =
    "checker interactor evaluator scorer graders groups overrides harness io_mode input_file output_file "
    "stop_at_first_failure";

class Merger {
 public:
  Merger(packages::Draft& draft, const protocol::ImportRecord& fresh, const fs::path& bank,
         const Json& old_entry)
      : draft_{draft},
        old_{old_entry},
        bank_{bank},
        data_{bank / "data" / draft.id},
        statements_{bank / "statement"},
        record_{protocol::ImportRecord::read_in(data_)},
        fresh_{fresh} {}

  Replacement merge() {
    for (const auto& [key, value] : old_.items()) merge_field(key, value);
    for (const auto& [key, value] : draft_.entry.items()) {
      if (!old_.contains(key)) done_.changes.push_back(key + " is now " + short_text(value));
    }
    merge_statement();
    compare_tests();
    merge_files(data_, draft_.files);
    merge_files(statements_ / (draft_.id + ".files"), draft_.public_files);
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
    if (is_one_of(key, "groups overrides") && record_ && record_->test_names != draft_.test_names)
      throw Refusal{"exists", fmt::format("The {} of {} were set by hand, and its tests have changed. Delete "
                                          "that field in problems.json, and set it again afterwards.",
                                          key, draft_.id)};
    done_.kept.push_back(key);
    if (record_ && fresh != record_->entry.value(key, Json{}))
      done_.changes.push_back(fmt::format("{} stays {}, though the package now has {}", key,
                                          short_text(value), short_text(fresh)));
    draft_.entry[key] = value;
  }

  // Whether a file of the bank was edited or added by hand, and the package has not changed it since.
  bool stays(const fs::path& file) const {
    if (!record_) return false;
    const auto hash_in = [name =
                              file.lexically_relative(bank_).string()](const protocol::ImportRecord& record) {
      return record.hashes.contains(name) ? record.hashes.at(name) : "";
    };
    return hash_in(*record_) == hash_in(fresh_) && hash_in(*record_) != sha256_of_file(file);
  }

  void merge_statement() {
    const fs::path file = statements_ / (draft_.id + ".md");
    if (holds(file, draft_.statement)) return;
    if (!fs::exists(file) || !stays(file))
      return done_.changes.push_back("the statement is the package's new one");
    done_.kept.emplace_back("the statement");
    draft_.statement = read_file(file);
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

  void merge_files(const fs::path& folder, std::map<std::string, packages::Content>& files) {
    Words changed;
    Words gone;
    std::error_code absent;
    for (const auto& entry : fs::recursive_directory_iterator{folder, absent}) {
      const fs::path name = entry.path().lexically_relative(folder);
      const bool is_test = !name.has_parent_path() && packages::looks_like_test_file(name);
      if (!entry.is_regular_file() || entry.is_symlink() || is_test || name == protocol::ImportRecord::path)
        continue;
      if (stays(entry)) {
        files[name] = entry.path();
        done_.kept.push_back(name);
      } else if (!files.contains(name)) {
        gone.push_back(name);
      }
    }
    for (const auto& [name, content] : files) {
      if (!holds(folder / name, content)) changed.push_back(name);
    }
    if (!changed.empty())
      done_.changes.push_back("these files are new or changed: " + packages::some_of(changed));
    if (!gone.empty()) done_.changes.push_back("these files are gone: " + packages::some_of(gone));
  }

  packages::Draft& draft_;
  const Json& old_;
  fs::path bank_;
  fs::path data_;
  fs::path statements_;
  std::optional<protocol::ImportRecord> record_;
  const protocol::ImportRecord& fresh_;
  Replacement done_;
};

}  // namespace

protocol::ImportRecord record_of(const packages::Draft& draft) {
  protocol::ImportRecord record{
      draft.entry, {{"statement/" + draft.id + ".md", sha256(draft.statement)}}, draft.test_names};
  for (const auto& [folder, files] : {std::pair{"data/" + draft.id, &draft.files},
                                      {"statement/" + draft.id + ".files", &draft.public_files}}) {
    for (const auto& [name, content] : *files)
      record.hashes[fs::path{folder} / name] = sha256(packages::bytes_of(content));
  }
  return record;
}

Replacement merge_hand_edits(packages::Draft& draft, const protocol::ImportRecord& fresh,
                             const fs::path& bank, const Json& old_entry) {
  return Merger{draft, fresh, bank, old_entry}.merge();
}

}  // namespace judged::ctl
