#include "sandbox/root.hpp"

#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <functional>

#include "base/file.hpp"
#include "sandbox/pool.hpp"
#include "sandbox/root_plan.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox {
namespace {

namespace fs = std::filesystem;

Fd receive_descriptor(int builder) {
  wire::Descriptors descriptors;
  receive_report(builder, descriptors);
  return Fd{descriptors.numbers[0]};
}

dev_t device_of(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw_errno("stat " + path.string());
  return status.st_dev;
}

// Whatever the daemon's umask.
Fd create(const fs::path& path, mode_t mode) {
  Fd file = open_file(path, O_WRONLY | O_CREAT | O_EXCL, mode);
  if (::fchmod(file.get(), mode) != 0) throw_errno("chmod " + path.string());
  return file;
}

std::shared_ptr<Root> new_skeleton(const Fd& folder) {
  std::string path = fs::read_symlink(descriptor_path(folder.get())) / "XXXXXX";
  if (::mkdtemp(path.data()) == nullptr || ::chmod(path.c_str(), 0755) != 0) throw_errno("make " + path);
  return {new Root{.top = open_file(path, O_DIRECTORY)}, [path](const Root* root) {
            std::error_code left_to_the_launcher;
            fs::remove_all(path, left_to_the_launcher);
            delete root;
          }};
}

Fd open_in(const Fd& top, const fs::path& place) {
  open_how how{.flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  Fd file;
  // The kernel asks for another try when something is mounted or renamed meanwhile.
  do {
    file.reset(static_cast<int>(::syscall(SYS_openat2, top.get(), place.c_str(), &how, sizeof how)));
  } while (!file && errno == EAGAIN);
  return file;
}

Fd open_on_the_host(const std::vector<fs::path>& shown, const fs::path& place) {
  std::error_code absent;
  const fs::path real = fs::canonical(place, absent);
  if (absent || std::ranges::none_of(shown, std::bind_front(is_within, real))) return {};
  return Fd{::open(real.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)};
}

}  // namespace

fs::path Root::outside(const fs::path& place) const {
  return (mount_namespace ? descriptor_path(top.get()) : "") + place.native();
}

Fd Root::open(const fs::path& place) const {
  Fd file = mount_namespace ? open_in(top, place) : open_on_the_host(mounts, place);
  struct stat status {};
  const bool readable =
      file && ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IROTH) != 0;
  return readable ? std::move(file) : Fd{};
}

RootBuilder::RootBuilder(const Pool& pool)
    : must_share_devices_{pool.means().isolation == Isolation::user},
      builder_{pool.skeletons_ ? Fd{} : pool.request_root()},
      root_{builder_ ? std::make_shared<Root>(Root{.top = receive_descriptor(builder_.get())})
                     : new_skeleton(pool.skeletons_)} {}

fs::path RootBuilder::inside(const fs::path& place) const {
  return descriptor_path(root_->top.get()) + place.native();
}

fs::path RootBuilder::with_parents(const fs::path& place) const {
  make_folder(place.parent_path());
  return inside(place);
}

void RootBuilder::make_folder(const fs::path& place) const {
  if (fs::is_directory(fs::symlink_status(inside(place)))) return;
  const fs::path folder = with_parents(place);
  if (::mkdir(folder.c_str(), 0755) != 0 || ::chmod(folder.c_str(), 0755) != 0)
    throw_errno("make the sandbox's " + place.string());
}

void RootBuilder::make_link(const fs::path& place, const fs::path& target) const {
  fs::create_symlink(target, with_parents(place));
}

void RootBuilder::write(const fs::path& place, std::string_view bytes) const {
  write_all(create(with_parents(place), 0644).get(), bytes);
}

void RootBuilder::copy_file(const fs::path& place, const fs::path& source) const {
  const Fd original = open_file(source, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  struct stat status {};
  if (::fstat(original.get(), &status) != 0) throw_errno("stat " + place.string());
  const Fd copy = create(with_parents(place), (status.st_mode & S_IXOTH) != 0 ? 0755 : 0644);
  copy_all(original.get(), copy.get());
  const std::array<timespec, 2> times{status.st_mtim, status.st_mtim};
  if (::futimens(copy.get(), times.data()) != 0) throw_errno("set the times of " + place.string());
}

void RootBuilder::mount(const fs::path& place, int source) {
  const fs::path marker = with_parents(place);
  root_->mounts.push_back(place);
  if (builder_) {
    wire::RootStep step;
    place.native().copy(step.place.data(), step.place.size() - 1);
    // If the builder has failed, finish() will read why.
    wire::send(builder_.get(), step, {1, {source}});
    return;
  }
  fs::is_directory(descriptor_path(source)) ? make_folder(place) : write(place, "");
  fs::permissions(marker, fs::perms{wire::stands_for_the_host}, fs::perm_options::add);
}

std::shared_ptr<const Root> RootBuilder::finish(bool skeleton_shows_host_files) {
  root_->shows_host_files = skeleton_shows_host_files;
  if (builds_skeleton()) return root_;
  wire::send(builder_.get(), wire::RootStep{});
  root_->mount_namespace = receive_descriptor(builder_.get());
  root_->shows_host_files = std::ranges::any_of(root_->mounts, [&](const fs::path& place) {
    if (must_share_devices_ && fs::is_character_file(inside(place))) return false;
    return device_of(inside(place)) != device_of(inside("/"));
  });
  return root_;
}

}  // namespace judged::sandbox
