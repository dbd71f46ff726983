#pragma once

#include <array>
#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "sandbox/filter.hpp"

namespace judged {

// The files of these names in the runtimes' syscalls/ folder, taken together. Thread-safe.
class CallRules {
 public:
  struct Filters {
    std::vector<sock_filter> program;
    std::vector<sock_filter> keeper;
  };

  // The `pretended` calls succeed and do nothing.
  CallRules(const std::filesystem::path& runtimes_dir, const std::vector<std::string>& names,
            const std::vector<std::string>& pretended = {});

  // In a root that shows the host's own files, some calls would reach the host through them. `means`
  // must be the same at each call.
  const Filters& filters(bool with_host_files, const sandbox::Means& means) const;

  bool unknown_calls_end_the_run() const { return otherwise_.kind == sandbox::Decision::Kind::end_run; }

 private:
  struct Rule {
    sandbox::CallRule usual;
    std::optional<sandbox::Decision> with_host_files;
  };

  void read(const std::filesystem::path& file);

  std::vector<Rule> rules_;
  sandbox::Decision otherwise_{sandbox::Decision::Kind::end_run};
  mutable std::mutex mutex_;
  mutable std::array<std::optional<Filters>, 2> compiled_;
};

}  // namespace judged
