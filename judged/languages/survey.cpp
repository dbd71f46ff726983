#include "judged/languages/survey.hpp"

#include <elf.h>

#include <algorithm>

#include "base/fields.hpp"
#include "base/file.hpp"
#include "judged/languages/file_walk.hpp"
#include "judged/languages/inquiry.hpp"
#include "judged/languages/roots.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;
using sandbox::is_within;

fs::path top_folder_of(const fs::path& path) { return *std::next(path.begin()); }

bool is_of_the_kernel(const fs::path& path) {
  return is_within(path, "/dev") || is_within(path, "/proc") || is_within(path, "/sys");
}

// Where a host keeps its settings and its data, rather than programs.
bool is_of_this_host(const fs::path& path) {
  constexpr std::array folders{"/boot", "/etc", "/home", "/media", "/mnt",
                               "/root", "/run", "/srv",  "/tmp",   "/var"};
  return is_of_the_kernel(path) ||
         std::ranges::any_of(folders, [&](const char* folder) { return is_within(path, folder); });
}

bool is_elf(const fs::path& path) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  std::array<char, SELFMAG> magic{};
  return ::read(file.get(), magic.data(), magic.size()) == SELFMAG &&
         std::string_view{magic.data(), magic.size()} == ELFMAG;
}

class Surveyor {
 public:
  explicit Surveyor(const FileList& list) : list_{list}, prefix_{prefix_of(list.program)} {
    for (const std::string& pattern : list.leave_out) survey_.leave_out.push_back(with_prefix(pattern));
    for (const std::string& pattern : list.mounts)
      std::ranges::move(sandbox::matches_of(with_prefix(pattern)), std::back_inserter(mounts_));
    mounts_.insert(mounts_.end(), list.required.begin(), list.required.end());
    shows_all_libraries_ = std::ranges::any_of(mounts_, [](const fs::path& mount) {
      std::error_code absent;
      return fs::canonical(mount, absent) == system_library_folder();
    });
  }

  Inquiry open_inquiry(const Words& environment, const CallRules& calls, sandbox::Pool& pool) const {
    return {pool,
            profile_in(view_of(all_of_the_programs(mounts_), {}, pool), environment, calls, pool.means())};
  }

  Survey run(const Inquiry& inquiry, const PackageFaults& known_faults) {
    survey_.packages = find_packages(list_.packages, known_faults, inquiry);
    close_package_folders();
    for (const fs::path& path : mounts_) add(path);
    for (const fs::path& path : survey_.packages.files) {
      if (std::error_code absent; fs::exists(path, absent)) add(path);
    }
    for (const auto& [command, with_folder] : list_.questions) {
      for (const fs::path& path : inquiry.paths_printed_by(command)) {
        if (std::error_code absent; !fs::exists(path, absent)) continue;
        add(path);
        if (with_folder) add(path.parent_path());
      }
    }
    // Where all of the system's libraries are shown, the code in folders has what it needs.
    if (!survey_.plan.covers(system_library_folder())) named_code_.merge(code_in_folders_);
    std::erase_if(named_code_, [](const fs::path& file) { return !is_elf(file); });
    for (const fs::path& library : inquiry.libraries_for({named_code_.begin(), named_code_.end()}))
      add(library);
    refuse_to_show_secrets(list_, survey_.plan);
    for (const auto& [link, target] : survey_.plan.links) {
      if (is_closed(link)) survey_.spared.insert(link);
    }
    std::erase_if(survey_.spared, [&](const fs::path& path) { return survey_.plan.shown.contains(path); });
    std::erase_if(survey_.uncopyable, [&](const auto& entry) {
      return !survey_.plan.shown.contains(entry.first) && !survey_.spared.contains(entry.first);
    });
    return std::move(survey_);
  }

 private:
  std::string with_prefix(const std::string& pattern) const {
    return replace_all(replace_all(pattern, "{prefix}", prefix_.string()), "{environment}",
                       environment_of(list_.program).string());
  }

  // Such a folder often lies within the standard library. The config's mounts can still show all of it.
  void close_package_folders() {
    const FoundPackages& found = survey_.packages;
    survey_.leave_out.insert(survey_.leave_out.end(), found.leave_out.begin(), found.leave_out.end());
    for (const fs::path& folder : found.folders) {
      survey_.named.insert(folder);  // so that a newly installed package is a change
      std::error_code absent;
      const fs::path real = fs::canonical(folder, absent);
      const auto shows_it = [&](const std::string& mount) { return is_within(real, fs::canonical(mount)); };
      if (absent || std::ranges::any_of(list_.required, shows_it)) continue;
      closed_.insert(real);
      survey_.leave_out.push_back(as_pattern(real));
    }
  }

  static bool is_within_any(const fs::path& path, const std::set<fs::path>& folders) {
    return std::ranges::any_of(folders, [&](const fs::path& folder) { return is_within(path, folder); });
  }

  bool is_closed(const fs::path& real) const {
    return is_within_any(real, closed_) && !is_within_any(real, survey_.spared);
  }

  // Returns whether that shows anything new.
  bool show(const fs::path& path, const fs::path& real) {
    const bool was_covered = survey_.plan.covers(real);
    survey_.plan.add(path);
    if (!is_closed(real)) return !was_covered;
    std::erase_if(survey_.spared, [&](const fs::path& earlier) { return is_within(earlier, real); });
    survey_.spared.insert(real);
    return true;
  }

  // Wide enough for the toolchain to find whatever it would on the host.
  sandbox::RootPlan all_of_the_programs(const std::vector<fs::path>& mounts) const {
    sandbox::RootPlan plan;
    for (const fs::path& path : mounts) plan.add(path);
    refuse_to_show_secrets(list_, plan);
    for (const std::string& pattern : {std::string{"/{usr/*,lib*,bin,etc/alternatives}"},
                                       (prefix_ / "{bin,lib*,include,share,*-linux-gnu}").string(),
                                       (environment_of(list_.program) / "lib*").string()}) {
      for (const fs::path& path : sandbox::matches_of(pattern)) plan.add(path);
    }
    return plan;
  }

  void add(const fs::path& path) {
    const fs::path real = fs::canonical(path);
    const bool is_new = show(path, real);
    survey_.named.insert(path);
    if (fs::is_regular_file(real)) named_code_.insert(real);
    if (!is_new) return;
    refuse_to_show_secrets(list_, survey_.plan);
    if (is_of_the_kernel(real)) {
      survey_.uncopyable[real] =
          fs::is_character_file(real) ? Survey::Obstacle::device : Survey::Obstacle::not_plain_files;
    } else if (list_.is_live) {
      survey_.uncopyable[real] = Survey::Obstacle::live;
    } else {
      look_into(real);
    }
  }

  void look_into(const fs::path& shown) {
    Bytes size{};
    std::vector<fs::path> links;
    const auto note = [&](const std::string& place, const struct stat& status) {
      if (S_ISLNK(status.st_mode)) {
        links.emplace_back(place);
      } else if (S_ISREG(status.st_mode)) {
        size.count += static_cast<std::uint64_t>(status.st_size);
        if ((status.st_mode & S_IXOTH) != 0 || place.find(".so") != std::string::npos)
          code_in_folders_.insert(place);
      } else if (!S_ISDIR(status.st_mode) || (status.st_mode & S_IROTH) == 0) {
        survey_.uncopyable[shown] = Survey::Obstacle::not_plain_files;
      }
    };
    walk_files("", shown, survey_.leave_out, note,
               list_.largest_copy || !shows_all_libraries_ ? Walk::all : Walk::no_regular_files);
    if (list_.largest_copy && size > *list_.largest_copy)
      survey_.uncopyable.emplace(shown, Survey::Obstacle::too_large);
    for (const fs::path& link : links) follow(link);
  }

  // Nobody has named its target, so it is left dangling unless that is plainly a part of the toolchain.
  void follow(const fs::path& link) {
    // Most lead to a neighbour, which is looked at in its turn.
    if (!fs::read_symlink(link).has_parent_path()) return;
    std::error_code dangling;
    const fs::path target = fs::canonical(link, dangling);
    if (dangling || is_within(link, target)) return;
    if (is_of_this_host(target) && top_folder_of(target) != top_folder_of(link)) return;
    for (const auto& [secret, name] : list_.secrets) {
      if (is_within(secret, target) || is_within(target, secret)) return;
    }
    // Else one package's link to another's headers would make that look like an empty package.
    if (is_closed(target) && !is_within_any(link, closed_)) return;
    if (show(link, target)) look_into(target);
  }

  const FileList& list_;
  fs::path prefix_;
  std::vector<fs::path> mounts_{"/dev/null"};
  bool shows_all_libraries_{};
  Survey survey_;
  std::set<fs::path> closed_;  // folders of packages, of which only the offered ones are shown
  std::set<fs::path> named_code_;
  std::set<fs::path> code_in_folders_;
};

}  // namespace

Survey survey_files(const FileList& list, const Words& environment, const CallRules& calls,
                    sandbox::Pool& pool, const PackageFaults& known_faults) {
  Surveyor surveyor{list};
  return surveyor.run(surveyor.open_inquiry(environment, calls, pool), known_faults);
}

Inquiry wide_inquiry(const FileList& list, const Words& environment, const CallRules& calls,
                     sandbox::Pool& pool) {
  return Surveyor{list}.open_inquiry(environment, calls, pool);
}

// Covering such a path with a mount would stop working once its folder was replaced.
void refuse_to_show_secrets(const FileList& list, const sandbox::RootPlan& plan) {
  for (const auto& [secret, name] : list.secrets) {
    if (!plan.overlaps(secret)) continue;
    throw BadValue{name +
                   " overlaps a folder that is mounted in the sandbox, where submissions could read it. "
                   "Move it, or narrow the language's mounts."};
  }
}

}  // namespace judged
