#pragma once

#include <sys/types.h>

#include "base/fd.hpp"
#include "judgectl/import/replacement.hpp"
#include "packages/extract.hpp"

namespace judged::ctl {

// Adds problems to a bank: all that were staged, or none. Other writers wait until it is gone.
class BankWriter {
 public:
  BankWriter(const std::filesystem::path& folder, bool replace, std::uint64_t max_bytes);
  BankWriter(const BankWriter&) = delete;
  BankWriter& operator=(const BankWriter&) = delete;
  ~BankWriter();

  // Throws a Refusal unless a problem with this id may be added. Returns whether it would replace one.
  bool check_id(const std::string& id) const;
  // What was set by hand in a problem that it replaces goes into the draft.
  Replacement stage(packages::Draft& draft);
  void commit();

  bool made_the_bank() const { return !made_.empty(); }

 private:
  using Path = std::filesystem::path;

  void lock();
  void read_index();
  void discard() noexcept;
  void give_access(const Path& path, mode_t mode) const;
  void make_folder(const Path& path) const;
  void store(const Path& path, const packages::Content& content);
  void store_samples(const Path& path, const packages::Draft& draft);
  std::string new_index() const;

  Path folder_;
  Path staging_;
  bool replace_;
  packages::Allowance allowance_;
  std::vector<Path> made_;  // the bank's folder and its parents, innermost first, if they are new
  Fd lock_;
  uid_t owner_ = static_cast<uid_t>(-1);
  gid_t group_{};
  mode_t folder_mode_{};
  std::string index_ = "{}";
  Json old_entries_ = Json::object();
  std::set<std::string> staged_ids_;
  std::vector<std::pair<std::string, Json>> entries_;
  std::map<Path, Path> copies_;  // of one problem's files, by their sources
};

}  // namespace judged::ctl
