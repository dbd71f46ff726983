#include "judgectl/classroom/programs.hpp"

#include "judgectl/cli/arguments.hpp"
#include "judgectl/cli/errors.hpp"
#include "packages/formats/languages.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

bool is_header(const fs::path& file) { return is_one_of(packages::extension_of(file), ".h .hpp .hh"); }

StudentsProgram read_program(HandedFile* file) try {
  return {.file = file, .source = {.code = read_source(file->real)}};
} catch (const std::runtime_error& fault) {
  return {.file = file, .fault = replace_all(fault.what(), file->real.native(), "It")};
}

// As its student named it.
std::string own_name(const HandedFile& file) { return file.parts.back() + file.real.extension().string(); }

bool is_unit_test(const StudentsProgram& program) {
  const std::string stem = lower_case(program.file->parts.back());
  return stem.starts_with("test_") || stem.ends_with("_test");
}

bool imports(std::string_view python, const std::string& module) {
  while (!python.empty()) {
    const Words words = split(take_line(python), " \t\r,.;()");
    if (!words.empty() && is_one_of(words[0], "import from") && std::ranges::count(words, module) > 0)
      return true;
  }
  return false;
}

// The name in quotes by which a source includes a header, perhaps with folders.
std::optional<std::string> included_as(const std::string& source, const std::string& header) {
  for (const char* before : {"\"", "/"}) {
    const std::size_t at = source.find(before + header + '"');
    const std::size_t start = at == std::string::npos ? at : source.rfind('"', at);
    if (start != std::string::npos) return source.substr(start + 1, at + header.size() - start);
  }
  return std::nullopt;
}

// The path that `other` needs within the program, if one of its files, `user`, uses it.
std::optional<std::string> place_of(const StudentsProgram& other, const StudentsProgram& user,
                                    const StudentsProgram& program) {
  const HandedFile& file = *other.file;
  const std::string& text = user.source.code;
  const std::string& stem = file.parts.back();
  const fs::path folder = file.real.parent_path().lexically_relative(program.file->real.parent_path());
  const bool is_beneath = *folder.begin() != "..";
  const std::string place =
      is_beneath ? (folder / own_name(file)).lexically_normal().string() : own_name(file);
  if (is_header(file.real)) {
    const auto name = included_as(text, own_name(file));
    if (!name || name->starts_with("..")) return std::nullopt;
    return is_beneath && user.file != program.file ? place : *name;
  }
  const std::string language = packages::language_of_source(file.real);
  if (language != packages::language_of_source(program.file->real) || stem == program.file->parts.back() ||
      !is_beneath)
    return std::nullopt;
  bool is_used = false;
  if (language == "python3") {
    is_used = imports(text, stem == "__init__" ? folder.filename().string() : stem);
  } else if (folder == "." && !packages::may_start_a_program(file.real, other.source.code) &&
             !trim(other.source.code).empty()) {
    const bool may_be_meant =
        lower_case(program.file->parts.back()) == "main" || text.find(stem) != std::string::npos;
    is_used = may_be_meant && packages::may_start_a_program(program.file->real, program.source.code) &&
              !included_as(text, own_name(file));
  }
  return is_used ? std::optional{place} : std::nullopt;
}

void add_used_files(StudentsProgram& program, const StudentsProgram& user,
                    const std::vector<StudentsProgram>& all) {
  for (const StudentsProgram& other : all) {
    const auto place = other.file == program.file || std::ranges::count(program.further, other.file) > 0
                           ? std::nullopt
                           : place_of(other, user, program);
    if (!place || std::ranges::count(program.source.files, *place, &File::path) > 0) continue;
    program.further.push_back(other.file);
    program.source.files.push_back({*place, other.source.code});
    add_used_files(program, other, all);
  }
}

// Two sections' folders, taken for students, would otherwise lose those within them.
bool lie_in_folders_of_their_own(const std::vector<StudentsProgram>& programs, const HandIn::Signs& signs) {
  std::set<std::string> folders;
  for (const StudentsProgram& program : programs) {
    const Words& parts = program.file->parts;
    if (parts.size() > 1 && !signs.is_problem(parts[0])) folders.insert(parts[0]);
  }
  return folders.size() > 1;
}

// Drops those that `is_worse`, unless all are.
void prefer_others(std::vector<StudentsProgram>& programs, const auto& is_worse, const std::string& fate) {
  if (std::ranges::all_of(programs, is_worse)) return;
  std::erase_if(programs, [&](const StudentsProgram& program) {
    if (is_worse(program)) program.file->fate = fate;
    return !program.file->fate.empty();
  });
}

}  // namespace

Candidates programs_among(const std::vector<HandedFile*>& files, const std::string& problem,
                          const HandIn::Signs& signs) {
  constexpr std::size_t most_sources = 200;
  std::vector<StudentsProgram> all;
  for (HandedFile* file : files) {
    const bool is_code = signs.is_source(file->real) || is_header(file->real);
    if (is_code && all.size() < most_sources) all.push_back(read_program(file));
    file->fate = !is_code                  ? "its name tells no language"
                 : is_header(file->real)   ? "no judged source includes it"
                 : all.back().file != file ? "it is one of more than 200 sources"
                                           : "";
  }
  std::vector<StudentsProgram> programs;
  for (const StudentsProgram& each : all) {
    if (!each.file->fate.empty()) continue;
    add_used_files(programs.emplace_back(each), each, all);
  }
  prefer_others(programs, is_unit_test, "it is a unit test");
  std::set<const HandedFile*> helpers;
  for (const StudentsProgram& program : programs)
    helpers.insert(program.further.begin(), program.further.end());
  prefer_others(
      programs, [&](const StudentsProgram& each) { return helpers.contains(each.file); },
      "it belongs to a program that is not judged");
  prefer_others(
      programs,
      [](const StudentsProgram& each) { return each.fault.empty() && trim(each.source.code).empty(); },
      "it is empty");
  const bool are_apart = lie_in_folders_of_their_own(programs, signs);
  prefer_others(
      programs,
      [&](const StudentsProgram& each) {
        return !are_apart && lower_case(each.file->parts.back()) != lower_case(problem);
      },
      "another file is named after " + problem);
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(programs, [&](const StudentsProgram& each) {
    if (!are_apart && each.fault.empty() && each.further.empty() &&
        !seen.emplace(each.file->real.extension(), each.source.code).second)
      each.file->fate = "it is a copy of the file that is judged";
    return !each.file->fate.empty();
  });
  for (const StudentsProgram& program : programs) {
    for (HandedFile* file : program.further) file->fate.clear();
  }
  return {std::move(programs), are_apart};
}

}  // namespace judged::ctl
