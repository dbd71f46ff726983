#include "judged/engine/sandbox_start.hpp"

#include <fmt/core.h>

#include "judged/engine/toolchain_watch.hpp"

namespace judged {
namespace {

using sandbox::Isolation;

const char* what_comes_after(Isolation level) {
  if (level == Isolation::full) return "The next level is `--isolation user`, which needs no root.";
  if (level == Isolation::user)
    return "The next level is `--isolation landlock`, which needs no namespace and keeps fewer promises.";
  return "There is no weaker level, and judged runs nothing without a sandbox.";
}

[[noreturn]] void refuse(Isolation level, std::string_view why) {
  throw sandbox::SetupError{fmt::format("the isolation level `{}` cannot be had: {}\n{}", name_of(level), why,
                                        what_comes_after(level))};
}

}  // namespace

void require_rights_for(Isolation level) {
  if (level == Isolation::full && ::geteuid() != 0)
    refuse(level, "judged must start as root; it then drops its privileges. Run:\n  sudo {command}");
}

std::unique_ptr<sandbox::Pool> start_sandbox(const Config& config, Languages& languages) {
  const Isolation level = config.sandbox.isolation;
  require_rights_for(level);
  // The sandbox's one uid is then the daemon's own.
  if (level == Isolation::user && config.user) drop_privileges(config.user);
  try {
    auto pool = std::make_unique<sandbox::Pool>(config.sandbox);
    survey_languages(languages, *pool);
    drop_privileges(config.user);
    return pool;
  } catch (const sandbox::SetupError& error) {
    refuse(level, error.what());
  }
}

std::string describe(const sandbox::Means& means) {
  return fmt::format("{}, with {}, counted by {}", name_of(means.isolation),
                     means.has_own_uids ? "a uid for each slot" : "the daemon's uid",
                     means.has_cgroups ? "cgroups" : "sampling");
}

}  // namespace judged
