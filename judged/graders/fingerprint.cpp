#include "judged/graders/fingerprint.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace judged {
namespace {

template <class Describe>
std::string hash_over_files(const Problem& problem, Describe describe) {
  std::string all;
  for (const auto& file : problem.secret_files()) all.append(describe(file));
  return sha256(all);
}

}  // namespace

std::string stamp_of(int folder, const std::string& name) {
  struct stat status {};
  if (::fstatat(folder, name.c_str(), &status, AT_EMPTY_PATH) != 0) throw_errno("read " + name);
  return fmt::format("{} {} {} {}.{};", status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

Micros changed_at(int folder, const std::string& name) {
  struct stat status {};
  if (::fstatat(folder, name.c_str(), &status, AT_EMPTY_PATH) != 0) return Micros::max();
  return std::chrono::seconds{status.st_ctim.tv_sec} + Micros{status.st_ctim.tv_nsec / 1000};
}

bool has_settled(int folder, const std::string& name) {
  return changed_at(folder, name) < time_now() - settling_time;
}

std::string Fingerprints::hash_of_data(const Problem& problem) {
  std::string stamps = hash_over_files(problem, [&](const std::string& name) {
    return has_settled(AT_FDCWD, name) ? stamp_of(AT_FDCWD, name) : random_token();
  });
  std::unique_lock all{mutex_};
  Known& known = known_[problem.id];
  all.unlock();
  const std::lock_guard one{known.mutex};
  if (stamps != known.file_stamps) {
    known.data_hash = hash_over_files(problem, sha256_of_file);
    known.file_stamps = std::move(stamps);
  }
  return known.data_hash;
}

// Stored with verdicts: a change to this text would make them all look stale.
std::string Fingerprints::of(const Problem& problem, const std::vector<std::string>& compiler_options) {
  const Limits& limits = problem.rules.limits;
  return sha256(fmt::format("data {}\nlimits {} {} {}\nscore {}\nbinary {}\ndefinition {}\noptions {}\n",
                            hash_of_data(problem), limits.cpu.count(), limits.wall.count(),
                            limits.memory.count, problem.total_score, problem.binary, problem.definition,
                            join(compiler_options, "\n")));
}

}  // namespace judged
