#include "judgectl/import/discovery.hpp"

#include "base/text.hpp"
#include "judgectl/benchmarks/task_set.hpp"
#include "judgectl/cli/errors.hpp"
#include "packages/formats/neuro_oj.hpp"
#include "packages/formats/test_files.hpp"
#include "packages/interruption.hpp"

namespace judged::ctl {

namespace fs = std::filesystem;

namespace {

// The first that recognises a path reads it.
std::vector<packages::Format> formats() {
  std::vector<packages::Format> all = packages::package_formats();
  all.insert(std::ranges::find_if(all, &packages::Format::last_resort), benchmark_format());
  return all;
}

// A folder such as INPUT is named after the nearest folder or archive around it that has a name of its own.
std::string telling_name(const std::string& name, const std::string& origin) {
  if (!packages::is_name_of_test_folder(name)) return name;
  for (fs::path path = (fs::absolute(origin) / "").lexically_normal().parent_path(); path.has_filename();
       path = path.parent_path()) {
    std::string outer = packages::archive_stem(path).value_or(path.filename());
    if (!packages::is_name_of_test_folder(outer)) return outer;
  }
  return name;
}

void check_packed_size(const FoundPackage& found, const fs::path& archive) {
  constexpr std::uintmax_t max_neuro_zip_bytes = 128U << 20U;
  if (found.format.name == packages::neuro_oj_format_name && fs::file_size(archive) > max_neuro_zip_bytes)
    throw Refusal{"bad_archive", found.origin +
                                     " has more than the 128 MiB that a zipped Neuro OJ package may. Remove "
                                     "some data, or import its folder."};
}

}  // namespace

Discovery::Discovery(const Words& paths, std::uint64_t max_bytes) : allowance_{max_bytes} {
  for (const std::string& path : paths) {
    const fs::path real = fs::canonical(path);
    if (fs::is_directory(real) && fs::exists(real / "problems.json"))
      throw UsageError{path + " is a bank already. Move it with `judgectl pack` and `judgectl unpack`."};
    const std::string given = (fs::absolute(path) / "").lexically_normal().parent_path().filename();
    const auto before = std::ssize(packages_);
    search({real, given, real}, path, 0);
    if (std::ssize(packages_) == before) {
      Words names;
      for (const packages::Format& format : formats()) names.push_back(format.name);
      throw Refusal{"unknown_format", path + " holds no problem in a known format (" + join(names) +
                                          "). Name a package's folder or archive, or a contest's."};
    }
    const auto bare =
        std::stable_partition(packages_.begin() + before, packages_.end(),
                              [](const FoundPackage& found) { return !found.format.last_resort; });
    if (bare == packages_.begin() + before) continue;
    for (auto found = bare; found != packages_.end(); ++found) passed_over_.push_back(found->origin);
    packages_.erase(bare, packages_.end());
  }
}

void Discovery::search(const packages::Package& place, const std::string& origin, int archive_depth) {
  constexpr int max_archive_depth = 3;
  packages::check_for_stop();
  const bool is_folder = fs::is_directory(place.path);
  if (is_folder ? place.has("problems.json") : !fs::is_regular_file(place.path)) return;
  for (const packages::Format& format : formats()) {
    if (!format.recognises(place.path)) continue;
    packages_.push_back({place, format, origin});
    if (!format.last_resort) return;
    packages_.back().package.name = telling_name(place.name, origin);
    // Stray tests at the top of a contest must not hide its packages.
    const auto below = std::ssize(packages_);
    for (const fs::path& entry : packages::entries_of(place.path)) {
      if (fs::is_directory(fs::symlink_status(entry)))
        search({entry, entry.filename(), place.bounds}, fs::path{origin} / entry.filename(),
               max_archive_depth + 1);
    }
    packages_.erase(std::remove_if(packages_.begin() + below, packages_.end(),
                                   [](const FoundPackage& found) { return found.format.last_resort; }),
                    packages_.end());
    return;
  }
  if (is_folder) {
    for (const fs::path& entry : packages::entries_of(place.path)) {
      if (!fs::is_symlink(entry))
        search({entry, entry.filename(), place.bounds}, fs::path{origin} / entry.filename(), archive_depth);
    }
  } else if (const auto stem = packages::archive_stem(place.name);
             stem && archive_depth <= max_archive_depth) {
    if (archive_depth == max_archive_depth)
      throw Refusal{"bad_archive", origin + " lies within three other archives. Unpack the outer ones."};
    const fs::path folder = fs::canonical(unpacked_.emplace_back(fs::temp_directory_path() / "").path());
    packages::extract_archive(place.path, origin, folder, allowance_);
    const std::size_t before = packages_.size();
    search({folder, *stem, folder}, origin, archive_depth + 1);
    if (packages_.size() == before + 1 && packages_.back().package.bounds == folder)
      check_packed_size(packages_.back(), place.path);
  }
}

}  // namespace judged::ctl
