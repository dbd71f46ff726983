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

bool uses(const StudentsProgram& user, const StudentsProgram& other) {
  const HandedFile& file = *other.file;
  if (&user == &other || user.file->real.parent_path() != file.real.parent_path() ||
      user.file->parts.back().empty())
    return false;
  const std::string& text = user.source.code;
  const std::string& stem = file.parts.back();
  const auto mentions = [&](const std::string& words) { return text.find(words) != std::string::npos; };
  if (is_header(file.real)) return mentions('"' + own_name(file) + '"');
  const std::string language = packages::language_of_source(file.real);
  if (language != packages::language_of_source(user.file->real) || stem == user.file->parts.back())
    return false;
  if (language == "python3") {
    const Words words = split(text, " \t\r\n,.");
    return std::ranges::adjacent_find(words, [&](const std::string& one, const std::string& next) {
             return is_one_of(one, "import from") && next == stem;
           }) != words.end();
  }
  if (packages::may_start_a_program(file.real, other.source.code)) return false;
  return is_one_of(language, "c cpp") ? mentions('"' + stem + ".h")
                                      : packages::may_start_a_program(user.file->real, text);
}

void add_used_files(StudentsProgram& program, const StudentsProgram& user,
                    const std::vector<StudentsProgram>& all) {
  for (const StudentsProgram& other : all) {
    const bool is_there = other.file == program.file ||
                          std::ranges::count(program.source.files, own_name(*other.file), &File::path) > 0;
    if (is_there || !uses(user, other)) continue;
    program.further.push_back(other.file);
    program.source.files.push_back({own_name(*other.file), other.source.code});
    add_used_files(program, other, all);
  }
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

std::vector<StudentsProgram> programs_among(const std::vector<HandedFile*>& files, const std::string& problem,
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
  prefer_others(
      programs,
      [&](const StudentsProgram& each) { return lower_case(each.file->parts.back()) != lower_case(problem); },
      "another file is named after " + problem);
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(programs, [&](const StudentsProgram& each) {
    if (each.fault.empty() && each.further.empty() &&
        !seen.emplace(each.file->real.extension(), each.source.code).second)
      each.file->fate = "it is a copy of the file that is judged";
    return !each.file->fate.empty();
  });
  for (const StudentsProgram& program : programs) {
    for (HandedFile* file : program.further) file->fate.clear();
  }
  return programs;
}

}  // namespace judged::ctl
