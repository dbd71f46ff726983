#pragma once

#include <mutex>

#include "judged/languages/secrecy.hpp"
#include "judged/languages/survey.hpp"

namespace judged {

// A root in which the plan's paths are the host's own files, mounted read-only.
std::shared_ptr<const sandbox::Root> view_of(const sandbox::RootPlan& plan, const FileList& list,
                                             const sandbox::Pool& pool);

// The roots that hold one surveyed list of files. Thread-safe.
class Roots {
 public:
  Roots(const FileList& list, Survey survey, const sandbox::Pool& pool);

  // Before any other use.
  void add_files(std::map<std::filesystem::path, std::string> files);

  const Survey& survey() const { return survey_; }
  const std::shared_ptr<const sandbox::Root>& view() const { return view_; }
  // The same files in memory, with inodes that only runs of this secrecy have. It is made at first use.
  // Landlock cannot show a copy, so there all runs get the host's own, narrowed to what a copy would hold.
  std::shared_ptr<const sandbox::Root> copy_for(Secrecy secrecy);

  // These change when the host's files do. The first is quick, and looks into no folder.
  std::size_t stamp_of_named() const;
  std::size_t stamp_of_contents() const;
  // Throws if only root could find these files again.
  void require_reachable() const;

 private:
  bool changes_by_itself(const std::filesystem::path& place) const;
  bool has_live_files() const;
  std::shared_ptr<const sandbox::Root> narrowed_view() const;
  std::shared_ptr<const sandbox::Root> copy_of(const sandbox::Root& original) const;
  void copy_into(sandbox::RootBuilder& builder, const sandbox::Root& original,
                 const std::filesystem::path& shown) const;

  FileList list_;
  Survey survey_;
  const sandbox::Pool& pool_;
  std::shared_ptr<const sandbox::Root> view_;
  std::map<std::filesystem::path, Fd> uncopyable_;  // opened while the daemon may still be root
  std::mutex mutex_;
  std::map<Secrecy, std::shared_ptr<const sandbox::Root>> copies_;
};

}  // namespace judged
