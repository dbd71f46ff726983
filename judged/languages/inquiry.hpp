#pragma once

#include <set>

#include "base/text.hpp"
#include "judged/languages/call_rules.hpp"
#include "sandbox/pool.hpp"

namespace judged {

sandbox::Profile profile_in(std::shared_ptr<const sandbox::Root> root, Words environment,
                            const CallRules& calls, const sandbox::Means& means);

// The system's dynamic loader, and the folder of its libraries.
std::filesystem::path system_loader();
std::filesystem::path system_library_folder();

// Asks a toolchain, or the loader, which files it needs. They run in the sandbox, as their files may belong
// to a user and the daemon may still be root.
class Inquiry {
 public:
  using Libraries = std::set<std::filesystem::path>;

  Inquiry(sandbox::Pool& pool, sandbox::Profile profile);

  // The lines of its output and errors that look like absolute paths.
  std::vector<std::filesystem::path> paths_printed_by(const Words& command) const;
  // The output and errors of a command that finds this script as `finder`.
  std::string answer_of(const Words& command, std::string_view script) const;
  // What a command leaves in its working folder, by path. Throws if it fails.
  std::map<std::string, std::string> files_left_by(const Words& command) const;
  // All that the loader finds for these programs and libraries.
  Libraries libraries_for(const std::vector<std::filesystem::path>& files) const;
  Libraries libraries_for(int executable) const;

 private:
  std::string output_of(sandbox::RunSpec spec) const;
  void trace(const Words& arguments, Libraries& found, const std::map<std::string, int>& place = {}) const;

  sandbox::Pool& pool_;
  std::shared_ptr<const sandbox::Profile> plain_;
  std::shared_ptr<const sandbox::Profile> tracing_;
};

}  // namespace judged
