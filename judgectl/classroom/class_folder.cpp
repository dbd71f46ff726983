#include <algorithm>
#include <cstring>

#include "judgectl/classroom/mark_book.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

// Without what systems and editors leave behind.
std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const auto& entry : fs::directory_iterator{folder}) {
    const std::string name = lower_case(entry.path().filename().string());
    if (name.starts_with('.') || name == "__macosx" || name == "__pycache__" || name == "thumbs.db" ||
        name == "desktop.ini")
      continue;
    entries.push_back(entry.path());
  }
  std::ranges::sort(entries, NaturalOrder{});
  return entries;
}

int rank_as_source(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".cpp" ? 0 : extension == ".py" ? 1 : 2;
}

Student read_student(const fs::path& folder, const ProblemFinder& problem_named) {
  Student student{folder.filename()};
  const auto sort_in = [&](const fs::path& file, bool well_placed) {
    const bool possible =
        well_placed && file.has_extension() && fs::is_regular_file(fs::symlink_status(file));
    const auto problem = possible ? problem_named(file.stem()) : std::nullopt;
    (problem ? student.answers[*problem].files : student.strays)
        .push_back(file.lexically_relative(folder.parent_path()));
  };
  for (const fs::path& entry : visible_entries(folder)) {
    if (!fs::is_directory(fs::symlink_status(entry))) {
      sort_in(entry, true);
      continue;
    }
    // A problem gets its column even if nobody has left an answer in its folder.
    if (const auto problem = problem_named(entry.filename())) student.answers.try_emplace(*problem);
    for (const fs::path& file : visible_entries(entry))
      sort_in(file, lower_case(file.stem().string()) == lower_case(entry.filename().string()));
  }
  for (auto& [problem, answer] : student.answers) std::ranges::stable_sort(answer.files, {}, rank_as_source);
  return student;
}

}  // namespace

std::vector<Student> read_class(const fs::path& folder, const ProblemFinder& problem_named) {
  std::vector<Student> students;
  for (const fs::path& entry : visible_entries(folder)) {
    if (fs::is_directory(entry)) students.push_back(read_student(entry, problem_named));
  }
  return students;
}

bool NaturalOrder::operator()(const std::string& first, const std::string& second) const {
  return ::strverscmp(first.c_str(), second.c_str()) < 0;
}

}  // namespace judged::ctl
