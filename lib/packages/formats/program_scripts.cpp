#include "packages/formats/program_scripts.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

struct DoesMore {};

// The script's one command that has an effect, if it has one, with "." for the script's own folder.
Words only_command(const Package& package, const fs::path& script) {
  std::string text = replace_all(replace_all(package.text(script), "\\\n", " "), "\"", "");
  for (const char* own_folder : {"$(dirname $0)", "`dirname $0`", "${0%/*}"})
    text = replace_all(std::move(text), own_folder, ".");
  Words command;
  for (const std::string& line : split(text, "\n")) {
    Words words = split(line);
    if (words.empty() || words[0].starts_with('#')) continue;
    if (join(words, " ") == "cd ." || is_one_of(join(words, "_"), "exit exit_0 exit_$?")) continue;
    if (replace_all(line, "$@", "").find_first_of("'\\|&;<>$`#") != std::string::npos) throw DoesMore{};
    if (is_one_of(words[0], "set chmod")) continue;
    if (!command.empty()) throw DoesMore{};
    if (words[0] == "exec") words.erase(words.begin());
    if (!words.empty() && fs::path{words[0]}.filename() == "env") words.erase(words.begin());
    command = std::move(words);
  }
  return command;
}

std::string name_in_folder(const std::string& word) { return fs::path{word}.lexically_normal(); }

// Returns the name of what it makes, or "" if it makes nothing.
std::string read_build_script(const Package& package, const ProgramFiles& files, ScriptedProgram& program) {
  const fs::path& script = files.at("build");
  const Words command = only_command(package, script);
  if (command.empty()) return "";
  if (!is_one_of(fs::path{command[0]}.filename().native(), "g++ c++ clang++ gcc cc clang")) throw DoesMore{};
  std::string made = "a.out";
  for (auto word = command.begin() + 1; word != command.end(); ++word) {
    const auto starts = [&](std::string_view prefixes) {
      return std::ranges::any_of(split(prefixes), [&](const auto& each) { return word->starts_with(each); });
    };
    if (*word == "-o" && word + 1 != command.end()) {
      made = name_in_folder(*++word);
    } else if (word->size() > 2 && starts("-D -U -std=")) {
      program.compiler_options.push_back(*word);
    } else if (!starts("-O -W -g -fstack-protector") &&
               !is_one_of(*word, "-w -s -lm -I. -static -pipe -pedantic -pthread -fPIE -fPIC -pie")) {
      const std::size_t before = program.sources.size();
      for (const auto& [name, path] : files) {
        if (::fnmatch(name_in_folder(*word).c_str(), name.c_str(), FNM_PATHNAME) == 0)
          program.sources.push_back(name);
      }
      if (program.sources.size() == before) throw DoesMore{};
    }
  }
  return made;
}

void read_run_script(const Package& package, ProgramFiles& files, const std::string& built,
                     ScriptedProgram& program) {
  const fs::path script = files.at("run");
  const std::string text = package.text(script);
  if (text.starts_with("#!") && text.find("python") < text.find('\n')) {
    if (!built.empty() || !files.emplace("run.py", script).second) throw DoesMore{};
    program.sources = {"run.py"};
    return;
  }
  const Words command = only_command(package, script);
  if (command.empty() || command.back() != "$@") throw DoesMore{};
  if (command.size() == 2 && name_in_folder(command[0]) == built) return;
  if (command.size() != 3 || !built.empty() ||
      !is_one_of(fs::path{command[0]}.filename().native(), "python3 pypy3") ||
      !files.contains(name_in_folder(command[1])))
    throw DoesMore{};
  program.sources = {name_in_folder(command[1])};
}

}  // namespace

std::optional<ScriptedProgram> read_program_scripts(const Package& package, ProgramFiles& files) try {
  if (!files.contains("build") && !files.contains("run")) return std::nullopt;
  ScriptedProgram program;
  const std::string built = files.contains("build") ? read_build_script(package, files, program) : "";
  // DOMjudge calls an interactor runjury, and its `run` is then the judge's own wrapper.
  const bool builds_the_program = built == "run" || built == "runjury";
  if (!builds_the_program && files.contains("run")) {
    read_run_script(package, files, built, program);
  } else if (!builds_the_program || program.sources.empty()) {
    throw DoesMore{};
  }
  if (program.sources.empty()) throw DoesMore{};
  files.erase("build");
  files.erase("run");
  return program;
} catch (const DoesMore&) {
  return std::nullopt;
}

}  // namespace judged::packages
