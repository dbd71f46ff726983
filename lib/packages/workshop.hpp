#pragma once

#include <functional>
#include <mutex>

#include "model/job.hpp"
#include "model/result.hpp"
#include "packages/draft.hpp"
#include "packages/extract.hpp"
#include "packages/staging.hpp"

namespace judged::packages {

struct ProgramRun {
  std::string obstacle;  // why judged cannot run the program at all
  std::string fault;     // why it did not end by itself: it does not compile, or met a limit
  int exit_code{};       // 128 if a signal ended it
  std::string output;
  std::string errors;
  std::map<std::string, std::string> files;

  // The end of what it printed, or else how it ended.
  std::string last_words() const;
};

// Runs a package's own programs in judged's sandbox, and keeps what they make for as long as it lasts.
// Thread-safe.
class Workshop {
 public:
  Workshop(std::string socket, std::optional<std::string> testlib, std::uint64_t max_bytes)
      : socket_{std::move(socket)}, testlib_{std::move(testlib)}, allowance_{max_bytes} {}

  // Whether a daemon would run programs for this user.
  bool is_open() const;
  // It sets the limits. Throws a Refusal if the machine fails.
  ProgramRun run(const PackageProgram& program, PlainRun run) const;
  // The same, but refuses the package unless the program succeeds. `purpose` is such as "test 3".
  ProgramRun run_to_make(const std::string& purpose, const PackageProgram& program, PlainRun run) const;
  // Calls `work` with each number below `count`, enough at once to keep the daemon busy.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;

  const std::filesystem::path& folder();
  // Gives the file's path. `name` is relative to folder().
  std::filesystem::path keep(const std::filesystem::path& name, std::string_view bytes);

 private:
  std::string socket_;
  std::optional<std::string> testlib_;
  std::mutex mutex_;
  Allowance allowance_;
  std::optional<Staging> scratch_;
  std::filesystem::path folder_;
};

// The words of a generator's command, which quotes and backslashes may hold together.
Words command_words(std::string_view command);

}  // namespace judged::packages
