#include "sandbox/keeper/landlock/view.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <optional>

#include "sandbox/keeper/processes.hpp"

namespace judged::sandbox::keeper {
namespace {

constexpr int most_links = 40;
// Init samples nothing meanwhile.
constexpr int most_steps = 256;

class Walk {
 public:
  Walk(const SlotLandlock& slot, pid_t thread)
      : skeleton_{slot.skeleton.data()}, folder_{slot.folder.data()}, thread_{thread} {}

  Place follow(const Path& whole, bool follows_last) {
    rest_ = whole;
    for (std::string_view name; !(name = next_name()).empty();) {
      if (++steps_ > most_steps) return {.error = links_ > 0 ? ELOOP : ENAMETOOLONG};
      if (name == ".") continue;
      if (name == "..") {
        go_up();
        continue;
      }
      at_.append("/");
      at_.append(name);
      if (at_.view() == skeleton_ || at_.view() == folder_) at_.cut(0);
      const bool is_last = taken_ == rest_.view().size();
      if (const auto end = take_step(name, is_last, follows_last)) return *end;
    }
    Place place = settled(here());
    if (rest_.view().ends_with('/')) place.path.append("/");
    return place;
  }

 private:
  std::string_view next_name() {
    const std::string_view text = rest_;
    const std::size_t start = std::min(text.find_first_not_of('/', taken_), text.size());
    taken_ = std::min(text.find('/', start), text.size());
    return {text.data() + start, taken_ - start};
  }

  void go_up() {
    if (!at_.view().empty()) at_.cut(at_.view().rfind('/'));
    if (at_.view().size() < host_from_) host_from_ = SIZE_MAX;
  }

  // Gives a place if the walk ends here.
  std::optional<Place> take_step(std::string_view name, bool is_last, bool follows_last) {
    if (at_.view() == "/proc/self" || at_.view() == "/proc/thread-self") at_ = Path{"/proc/", thread_};
    Place place = here();
    if (place.zone == Zone::proc && !may_see_in_proc(name)) return Place{.error = ENOENT};
    if (is_last && !follows_last) return settled(place);
    Path target;
    if (!target.read_link(place.path)) {
      // A descriptor that is closed now may be open by the time that the place is used.
      if (place.zone == Zone::proc && errno != EINVAL) return Place{.error = errno};
      return is_last ? std::optional{settled(place)} : std::nullopt;
    }
    go_up();
    if (place.zone == Zone::proc && is_last && (name == "exe" || at_.view().ends_with("/fd")))
      return Place{Zone::held, place.path};
    if (++links_ > most_links) return Place{.error = ELOOP};
    if (target.view().starts_with('/')) {
      at_.cut(0);
      host_from_ = SIZE_MAX;
    }
    target.append(rest_.c_str() + std::exchange(taken_, 0));
    if (target.view().empty()) return Place{.error = ENAMETOOLONG};
    rest_ = target;
    return std::nullopt;
  }

  bool may_see_in_proc(std::string_view name) const {
    if (at_.view().rfind('/') == std::string_view{"/proc"}.size())
      return is_of_the_run(static_cast<pid_t>(std::strtol(at_.c_str() + sizeof "/proc", nullptr, 10)));
    return name != "net" && !name.starts_with("mount");  // these are the host's
  }

  Place here() {
    const std::string_view at = at_;
    if (at.size() >= host_from_) return {Zone::host, at_};
    if (is_beneath(at, "/proc")) return {Zone::proc, at_};
    Place place{Zone::skeleton, Path{skeleton_, at}};
    struct stat status {};
    const bool exists = ::lstat(place.path.c_str(), &status) == 0;
    if (exists && (status.st_mode & wire::stands_for_the_host) != 0) {
      host_from_ = at.size();
      return {Zone::host, at_};
    }
    for (const std::string_view own : own_folders) {
      if (at == own) return {Zone::own_folder, Path{folder_, at}};
      // A toolchain may lie under /tmp.
      if (is_beneath(at, own) && (!exists || S_ISREG(status.st_mode))) return {Zone::own, Path{folder_, at}};
    }
    return place;
  }

  // The folders on the way to the root's further names seem to be there, for those that check each step.
  Place settled(const Place& place) const {
    struct stat status {};
    if ((is_beneath(skeleton_, at_) || is_beneath(folder_, at_)) && ::lstat(place.path.c_str(), &status) != 0)
      return {Zone::skeleton, Path{skeleton_, "/proc"}};
    return place;
  }

  std::string_view skeleton_;
  std::string_view folder_;
  pid_t thread_;
  Path at_;                          // as the run sees it, with no link in it; empty for the root
  std::size_t host_from_{SIZE_MAX};  // the length of `at_` from which on it is the host's own
  Path rest_;
  std::size_t taken_{};  // of `rest_`
  int links_{};
  int steps_{};
};

}  // namespace

Place locate(const SlotLandlock& slot, pid_t thread, const FileName& name) {
  if (name.error != 0) return {.error = name.error};
  const bool is_descriptor = name.path.view().empty() && name.folder != AT_FDCWD;
  if (is_descriptor) return {Zone::held, start_of(name, thread)};
  Path whole;
  if (!name.path.view().starts_with('/')) {
    if (!whole.read_link(start_of(name, thread))) return {.error = EBADF};
    if (!whole.view().starts_with('/')) return {.error = ENOTDIR};
    whole.append("/");
  }
  whole.append(name.path);
  if (whole.view().empty()) return {.error = ENAMETOOLONG};
  return Walk{slot, thread}.follow(whole, name.follows);
}

}  // namespace judged::sandbox::keeper
