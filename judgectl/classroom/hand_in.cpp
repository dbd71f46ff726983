#include "judgectl/classroom/hand_in.hpp"

#include <cstring>
#include <map>
#include <set>

#include "judgectl/cli/errors.hpp"
#include "packages/extract.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_litter(const std::string& name) {
  return name.starts_with('.') ||
         is_one_of(lower_case(name),
                   "__macosx __pycache__ thumbs.db desktop.ini cmakefiles node_modules venv") ||
         name.starts_with("cmake-build-");
}

// "sum (1)" and "sum - Copy" are "sum".
std::string without_copy_marks(std::string name) {
  for (std::size_t before = 0; std::exchange(before, name.size()) != name.size();) {
    const std::size_t bracket = name.rfind('(');
    if (bracket != std::string::npos && bracket > 0 && name.ends_with(')') && name.size() - bracket <= 4 &&
        is_number(name.substr(bracket + 1, name.size() - bracket - 2)))
      name = trim(name.substr(0, bracket));
    for (const std::string_view mark : {" - copy", " copy", " - 副本", "的副本"}) {
      if (name.size() > mark.size() && lower_case(name).ends_with(mark))
        name.resize(name.size() - mark.size());
    }
  }
  return name;
}

struct Owner {
  std::string name;
  std::string id;
  std::string upload;  // Canvas numbers each file
  std::string rest;    // the name that the student gave the file
};

// Canvas writes NAME_12345_678901_sum.cpp, perhaps with LATE after the name.
std::optional<Owner> canvas_owner(const std::string& entry) {
  for (std::size_t at = entry.find('_', 1); at != std::string::npos; at = entry.find('_', at + 1)) {
    const std::size_t second = entry.find('_', at + 1);
    const std::size_t third = second == std::string::npos ? second : entry.find('_', second + 1);
    if (third == std::string::npos) break;
    Owner owner{entry.substr(0, at), entry.substr(at + 1, second - at - 1),
                entry.substr(second + 1, third - second - 1), entry.substr(third + 1)};
    if (!is_number(owner.id) || owner.upload.size() < 3 || !is_number(owner.upload)) continue;
    if (lower_case(owner.name).ends_with("_late")) owner.name.resize(owner.name.size() - 5);
    return owner;
  }
  return std::nullopt;
}

// Moodle writes Full Name_12345_assignsubmission_file_ as a folder, or before the file's name.
std::optional<Owner> moodle_owner(const std::string& entry) {
  constexpr std::string_view mark = "_assignsubmission_";
  const std::size_t at = entry.find(mark);
  if (at == std::string::npos) return std::nullopt;
  const std::string who = entry.substr(0, at);
  const std::size_t last = who.rfind('_');
  const std::size_t rest = entry.find('_', at + mark.size());
  return Owner{who.substr(0, last), who.substr(last + 1), "",
               rest == std::string::npos ? "" : entry.substr(rest + 1)};
}

// Canvas adds -1 to a file that is handed in again.
std::string without_try_number(const std::string& stem) {
  const std::size_t dash = stem.rfind('-');
  return dash != std::string::npos && dash + 3 >= stem.size() && is_number(stem.substr(dash + 1))
             ? stem.substr(0, dash)
             : stem;
}

// The folders, as their parts, that Canvas has filled. Other names may look like its own: a student's
// lab_3_100_a.cpp, or CS_101_2024001_ann.zip, by which all would be one student.
std::set<Words> canvas_folders(const std::vector<HandedFile>& files, std::size_t students_depth) {
  struct Seen {
    std::set<std::string> owners;
    std::set<std::string> names;
    std::set<std::string> uploads;
    std::set<std::string> folders;
  };
  std::map<Words, Seen> by_folder;
  for (const HandedFile& file : files) {
    for (auto part = file.parts.begin(); part != file.parts.end(); ++part) {
      const auto owner = canvas_owner(*part);
      if (!owner) continue;
      Seen& seen = by_folder[{file.parts.begin(), part}];
      seen.owners.insert(join({owner->name, owner->id}));
      seen.names.insert(*part);
      seen.uploads.insert(owner->upload);
      if (part + 1 != file.parts.end()) seen.folders.insert(*part);
    }
  }
  std::set<Words> folders;
  for (const auto& [folder, seen] : by_folder) {
    const bool is_among_students =
        folder.size() <= students_depth || lower_case(folder.back()).starts_with("submissions");
    const bool may_be_one_student =
        is_among_students && seen.uploads.size() == seen.names.size() && seen.folders.size() < 2;
    if (seen.owners.size() > 1 || may_be_one_student) folders.insert(folder);
  }
  return folders;
}

std::string stem_of(const std::string& name) { return without_copy_marks(fs::path{name}.stem()); }

}  // namespace

HandIn::HandIn(const fs::path& path, Signs signs) : signs_{std::move(signs)} {
  const fs::path real = fs::canonical(path);
  if (!fs::is_directory(real) && !packages::archive_stem(real))
    throw UsageError{path.string() + " is neither a folder nor an archive."};
  gather(real, "", {}, 0);
  if (files_.size() == 1 && files_[0].parts.empty())
    throw Refusal{"bad_input", path.string() + ": " + files_[0].fate};
  std::size_t depth = 0;
  while (is_wrapped(depth)) ++depth;
  assign_by_platform(depth);
  assign_by_folder(depth);
  for (auto& [name, by_id] : by_name_and_id_) {
    for (auto& [id, files] : by_id)
      students.push_back({by_id.size() > 1 && !id.empty() ? join({name, id}, " ") : name, std::move(files)});
  }
}

void HandIn::gather(const fs::path& real, const fs::path& shown, const Words& parts, int archive_depth) {
  HandedFile file{shown, real, parts};
  const fs::file_status status = fs::symlink_status(real);
  if (!parts.empty() && is_litter(parts.back())) {
    file.fate = "a system or an editor left it";
    file.is_litter = true;
  } else if (fs::is_directory(status)) {
    std::error_code error;
    std::set<std::string, NaturalOrder> names;
    for (const auto& entry : fs::directory_iterator{real, error}) names.insert(entry.path().filename());
    for (const std::string& name : names) {
      Words inner = parts;
      inner.push_back(name);
      gather(real / name, shown / name, inner, archive_depth);
    }
    if (!names.empty()) return;
    file.fate = error ? "it cannot be read: " + error.message() : "it is an empty folder";
    file.parts.emplace_back();
  } else if (!fs::is_regular_file(status)) {
    file.fate = "it is a link or a special file";
  } else if (packages::archive_stem(real)) {
    return unpack(std::move(file), archive_depth);
  }
  files_.push_back(std::move(file));
}

void HandIn::unpack(HandedFile archive, int archive_depth) {
  constexpr int max_archive_depth = 4;
  // One student's archive must not fill the disk.
  packages::Allowance allowance{archive.parts.empty() ? 4096UL << 20U : 256UL << 20U};
  if (!archive.parts.empty()) archive.parts.back() = packages::archive_stem(archive.real).value();
  try {
    if (archive_depth == max_archive_depth)
      throw Refusal{"bad_archive", "it lies within four other archives"};
    if (!unpacked_) unpacked_.emplace(fs::temp_directory_path() / "");
    const fs::path folder = unpacked_->path() / std::to_string(++archives_);
    fs::create_directory(folder);
    try {
      packages::extract_archive(archive.real, archive.real.filename(), folder, allowance);
    } catch (const Refusal&) {
      fs::remove_all(folder);
      throw;
    }
    return gather(folder, archive.shown, archive.parts, archive_depth + 1);
  } catch (const Refusal& refusal) {
    archive.fate = refusal.code() == "too_large" ? "it unpacks to too much" : refusal.what();
  }
  if (!archive.parts.empty()) archive.parts.emplace_back();
  files_.push_back(std::move(archive));
}

// Whether all lies in one folder that is no student's, as in a zip of the class's folder.
bool HandIn::is_wrapped(std::size_t depth) const {
  std::set<std::string> tops;
  std::set<std::string> folders;  // within the top, and perhaps students'
  std::set<std::string> loose;    // the same for sources
  bool has_own_work = false;
  for (const HandedFile& file : files_) {
    const bool is_source = signs_.is_source(file.real);
    if (file.is_litter || file.parts.size() <= depth || (file.parts.size() == depth + 1 && !is_source))
      continue;
    if (file.parts.size() == depth + 1) return false;
    tops.insert(file.parts[depth]);
    const bool is_leaf = file.parts.size() == depth + 2;
    const std::string name =
        is_leaf ? stem_of(file.parts[depth + 1]) : without_copy_marks(file.parts[depth + 1]);
    if (is_leaf && !is_source) continue;
    if (signs_.is_problem(name) || is_one_of(lower_case(name), "main src include lib")) {
      has_own_work = true;
    } else {
      (is_leaf ? loose : folders).insert(name);
    }
  }
  if (tops.size() != 1) return false;
  if (folders.size() > 1 ||
      (signs_.is_one_assignment && folders.size() + loose.size() > (has_own_work ? 2U : 1U)))
    return true;
  return loose.empty() && is_wrapped(depth + 1);
}

void HandIn::give(HandedFile file, std::size_t place, const std::string& name, const std::string& id,
                  const std::string& own_name) {
  file.parts.erase(file.parts.begin(), file.parts.begin() + static_cast<std::ptrdiff_t>(place + 1));
  if (!own_name.empty()) file.parts.insert(file.parts.begin(), own_name);
  for (std::string& part : file.parts)
    part = &part == &file.parts.back() ? stem_of(part) : without_copy_marks(part);
  if (!own_name.empty() && !id.empty() && !signs_.is_problem(file.parts[0]))
    file.parts[0] = without_try_number(file.parts[0]);
  by_name_and_id_[name][id].push_back(std::move(file));
}

void HandIn::assign_by_platform(std::size_t depth) {
  const std::set<Words> from_canvas = canvas_folders(files_, depth);
  std::erase_if(files_, [&](const HandedFile& file) {
    for (std::size_t place = 0; place < file.parts.size() && !is_litter(file.parts[place]); ++place) {
      auto owner = moodle_owner(file.parts[place]);
      if (!owner &&
          from_canvas.contains({file.parts.begin(), file.parts.begin() + static_cast<std::ptrdiff_t>(place)}))
        owner = canvas_owner(file.parts[place]);
      if (!owner) continue;
      give(file, place, owner->name, owner->id, owner->rest);
      return true;
    }
    return false;
  });
}

void HandIn::assign_by_folder(std::size_t depth) {
  for (HandedFile& file : files_) {
    const std::string top = file.parts.size() > depth ? file.parts[depth] : ".";
    const bool is_loose = file.parts.size() == depth + 1;
    if (!is_litter(top) && !is_loose) {
      give(std::move(file), depth, top, "", "");
    } else if (!is_litter(top) && signs_.is_one_assignment && signs_.is_source(file.real) &&
               !signs_.is_problem(stem_of(top))) {
      give(std::move(file), depth, fs::path{top}.stem(), "", top);
    } else {
      if (file.fate.empty()) file.fate = "nothing tells whose it is";
      unassigned.push_back(std::move(file));
    }
  }
}

bool NaturalOrder::operator()(const std::string& first, const std::string& second) const {
  return ::strverscmp(first.c_str(), second.c_str()) < 0;
}

}  // namespace judged::ctl
