#include "judged/languages/roots.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "judged/languages/file_walk.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;
using sandbox::Root;
using sandbox::RootBuilder;

// Copies what lies at `top` + `from` to `place` + `from`.
void copy_tree(RootBuilder& builder, const std::string& top, const std::string& from, const Words& leave_out,
               const std::string& place = "") {
  walk_files(top, from, leave_out, [&](const std::string& name, const struct stat& status) {
    if (S_ISDIR(status.st_mode)) builder.make_folder(place + name);
    if (S_ISREG(status.st_mode)) builder.copy_file(place + name, top + name);
    if (S_ISLNK(status.st_mode)) builder.make_link(place + name, fs::read_symlink(top + name));
  });
}

std::map<fs::path, std::string> account_files(const sandbox::Means& means) {
  std::string users;
  std::string groups;
  for (unsigned i = 0; i < means.id_count; ++i) {
    users += fmt::format("judged:x:{}:{}:judged:/workspace:/bin/false\n", means.first_uid + i,
                         means.first_gid + i);
    groups += fmt::format("judged:x:{}:\n", means.first_gid + i);
  }
  return {{"/etc/passwd", users}, {"/etc/group", groups}};
}

// Shows a folder in parts if some of it is left out.
void mount_all_but(RootBuilder& builder, const fs::path& place, const std::vector<fs::path>& left_out) {
  const auto is_inside = [&](const fs::path& path) { return sandbox::is_within(path, place); };
  if (std::ranges::count(left_out, place) > 0) return;
  if (fs::is_symlink(place)) return builder.make_link(place, fs::read_symlink(place));
  if (std::ranges::none_of(left_out, is_inside)) return builder.mount(place, open_file(place, O_PATH).get());
  builder.make_folder(place);
  for (const fs::path& part : fs::directory_iterator{place}) mount_all_but(builder, part, left_out);
}

// `show` puts one of the plan's paths, or of the supplied ones, into the root.
std::shared_ptr<const Root> build_root(const sandbox::RootPlan& plan, const FileList& list,
                                       const sandbox::Pool& pool, bool has_live_files,
                                       const std::function<void(RootBuilder&, const fs::path&)>& show) {
  RootBuilder builder{pool};
  const auto is_free = [&](const fs::path& place) { return !plan.covers(place); };
  for (const fs::path& place : plan.shown) show(builder, place);
  for (const auto& [place, source] : list.supplied) {
    if (!is_free(place)) continue;
    // A skeleton can show a file of the host's only under the host's name for it.
    builder.builds_skeleton() ? copy_tree(builder, descriptor_path(source->get()) + "/.", "", {}, place)
                              : show(builder, place);
  }
  std::map<fs::path, std::string> written = account_files(pool.means());
  written.insert(list.written.begin(), list.written.end());
  for (const auto& [place, bytes] : written) {
    if (is_free(place)) builder.write(place, bytes);
  }
  std::set<fs::path> folders{"/proc", "/tmp", "/workspace", "/dev/shm"};
  folders.insert(plan.passed.begin(), plan.passed.end());
  for (const fs::path& place : folders) {
    if (is_free(place)) builder.make_folder(place);
  }
  std::map<fs::path, fs::path> links{{"/dev/fd", "/proc/self/fd"},
                                     {"/dev/stdin", "/proc/self/fd/0"},
                                     {"/dev/stdout", "/proc/self/fd/1"},
                                     {"/dev/stderr", "/proc/self/fd/2"}};
  links.insert(plan.links.begin(), plan.links.end());
  for (const auto& [place, target] : links) {
    if (is_free(place) && !list.supplied.contains(place) && !written.contains(place))
      builder.make_link(place, target);
  }
  return builder.finish(has_live_files);
}

std::size_t hash_of(const std::string& place, const struct stat& status) {
  const std::array<std::int64_t, 4> facts{static_cast<std::int64_t>(std::hash<std::string>{}(place)),
                                          static_cast<std::int64_t>(status.st_ino), status.st_ctim.tv_sec,
                                          status.st_ctim.tv_nsec};
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(facts.data()), sizeof facts});
}

}  // namespace

std::shared_ptr<const Root> view_of(const sandbox::RootPlan& plan, const FileList& list,
                                    const sandbox::Pool& pool) {
  return build_root(plan, list, pool, true, [&](RootBuilder& builder, const fs::path& place) {
    if (plan.shown.contains(place)) return builder.mount(place, open_file(place, O_PATH).get());
    builder.mount(place, list.supplied.at(place)->get());
  });
}

Roots::Roots(const FileList& list, Survey survey, const sandbox::Pool& pool)
    : list_{list}, survey_{std::move(survey)}, pool_{pool}, view_{view_of(survey_.plan, list, pool)} {
  for (const auto& [place, obstacle] : survey_.uncopyable) uncopyable_[place] = open_file(place, O_PATH);
}

void Roots::add_files(std::map<fs::path, std::string> files) {
  list_.written.merge(files);
  view_ = view_of(survey_.plan, list_, pool_);
  if (!list_.largest_copy) list_.written.clear();  // there will be no other root
}

std::shared_ptr<const Root> Roots::copy_for(Secrecy secrecy) {
  const std::lock_guard lock{mutex_};
  if (const auto made = copies_.find(secrecy); made != copies_.end()) return made->second;
  if (pool_.means().isolation == sandbox::Isolation::landlock)
    return copies_[secrecy] = copies_.empty() ? narrowed_view() : copies_.begin()->second;
  // From an earlier copy, so that all runs see the same files whatever has become of the host's.
  auto copy = copy_of(copies_.empty() ? *view_ : *copies_.begin()->second);
  return copies_[secrecy] = std::move(copy);
}

bool Roots::has_live_files() const {
  return std::ranges::any_of(survey_.uncopyable,
                             [](const auto& entry) { return entry.second != Survey::Obstacle::device; });
}

std::shared_ptr<const Root> Roots::narrowed_view() const {
  std::vector<fs::path> left_out;
  for (const std::string& pattern : survey_.leave_out)
    std::ranges::move(sandbox::matches_of(pattern), std::back_inserter(left_out));
  return build_root(survey_.plan, list_, pool_, has_live_files(),
                    [&](RootBuilder& builder, const fs::path& shown) {
                      if (uncopyable_.contains(shown)) return mount_all_but(builder, shown, {});
                      mount_all_but(builder, shown, left_out);
                      for (const fs::path& spared : survey_.spared) {
                        if (sandbox::is_within(spared, shown)) mount_all_but(builder, spared, left_out);
                      }
                    });
}

std::shared_ptr<const Root> Roots::copy_of(const Root& original) const {
  return build_root(survey_.plan, list_, pool_, has_live_files(),
                    [&](RootBuilder& builder, const fs::path& shown) {
                      copy_into(builder, original, shown);
                      if (uncopyable_.contains(shown)) return;
                      for (const fs::path& spared : survey_.spared) {
                        if (sandbox::is_within(spared, shown)) copy_into(builder, original, spared);
                      }
                    });
}

void Roots::copy_into(RootBuilder& builder, const Root& original, const fs::path& shown) const {
  if (const auto live = uncopyable_.find(shown); live != uncopyable_.end())
    return builder.mount(shown, live->second.get());
  copy_tree(builder, original.outside(""), shown, survey_.leave_out);
}

bool Roots::changes_by_itself(const fs::path& place) const {
  const auto found = survey_.uncopyable.find(place);
  return found != survey_.uncopyable.end() && found->second != Survey::Obstacle::too_large;
}

// Sums, as a folder lists its entries in any order.
std::size_t Roots::stamp_of_named() const {
  std::size_t sum = 0;
  for (const fs::path& path : survey_.named) {
    if (struct stat status{}; !changes_by_itself(path) && ::stat(path.c_str(), &status) == 0)
      sum += hash_of(path.string() + " named", status);
  }
  return sum;
}

std::size_t Roots::stamp_of_contents() const {
  std::size_t sum = 0;
  std::set<fs::path> all = survey_.spared;
  all.insert(survey_.plan.shown.begin(), survey_.plan.shown.end());
  for (const fs::path& shown : all) {
    if (changes_by_itself(shown)) continue;
    walk_files(view_->outside(""), shown, survey_.leave_out,
               [&](const std::string& place, const struct stat& status) { sum += hash_of(place, status); });
  }
  return sum;
}

void Roots::require_reachable() const {
  for (const fs::path& shown : survey_.plan.shown) {
    if (::access(shown.c_str(), F_OK) != 0 && errno == EACCES) throw_errno("reach " + shown.string());
  }
}

}  // namespace judged
