#pragma once

#include "judged/languages/call_rules.hpp"
#include "judged/languages/file_list.hpp"
#include "judged/languages/inquiry.hpp"
#include "sandbox/pool.hpp"
#include "sandbox/root_plan.hpp"

namespace judged {

// What a list of files comes to on this host, today.
struct Survey {
  enum class Obstacle { device, not_plain_files, too_large, live };

  sandbox::RootPlan plan;
  Words leave_out;
  std::set<std::filesystem::path> spared;  // shown, though they lie in a left-out part of a shown folder
  FoundPackages packages;
  std::set<std::filesystem::path> named;                 // each path, before its links were followed
  std::map<std::filesystem::path, Obstacle> uncopyable;  // among the shown and the spared paths
};

// Expands the mounts, asks the toolchain, follows the links that lead out of folders, and adds the shared
// libraries that all of these need. Throws BadValue if that would show a secret.
Survey survey_files(const FileList& list, const Words& environment, const CallRules& calls,
                    sandbox::Pool& pool, const PackageFaults& known_faults = {});

// For a question that needs no survey. It sees all of the host's programs.
Inquiry wide_inquiry(const FileList& list, const Words& environment, const CallRules& calls,
                     sandbox::Pool& pool);

void refuse_to_show_secrets(const FileList& list, const sandbox::RootPlan& plan);

}  // namespace judged
