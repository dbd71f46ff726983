// What an ICPC/Kattis package says of languages.
#include "packages/formats/icpc.hpp"
#include "packages/formats/languages.hpp"
#include "packages/staging.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

void add_included_files(Draft& draft, const Package& package) {
  for (const fs::path& folder : package.list("include")) {
    const std::string name = folder.filename();
    const std::string language = name == "default" ? name : language_called(name);
    const ProgramFiles files = files_of_program(package, folder);
    if (files.empty()) continue;
    if (language.empty() || draft.entry.contains(Json::json_pointer{"/graders/" + language})) {
      draft.notes.push_back("include/" + name + " is left out, as judged lacks that language.");
    } else {
      add_grader(draft, language, grader_of_files(package, language, files));
    }
  }
  if (draft.entry.contains("graders")) draft.entry["graders"].emplace("default", Json::object());
}

// DOMjudge's list belongs to a contest, so it lies above the packages, and counts if the user named that.
void read_time_factors(Draft& draft, const Package& package) {
  for (const char* place : {"languages.json", "../languages.json", "../../languages.json"}) {
    if (!package.has(place) || !is_within(fs::weakly_canonical(package.path / place), package.bounds))
      continue;
    try {
      const Json wrapped = parse_json("{\"languages\":" + package.text(place) + "}");
      for (const Fields& each : Fields{wrapped}.sections("languages")) {
        const std::string language = language_called(each.required_text("id"));
        const double factor = each.number("time_factor").value_or(1);
        if (!language.empty()) set_language_factor(draft, language, "time_factor", factor);
        if (language == "python3") set_language_factor(draft, "pypy3", "time_factor", factor);
      }
    } catch (const BadJson& fault) {
      bad_package(std::string{place} + " cannot be read: " + fault.what() + ". Correct it.");
    } catch (const BadValue& fault) {
      bad_package(std::string{place} + " is not DOMjudge's list of languages: " + fault.what() +
                  ". Correct it.");
    }
    return;
  }
}

}  // namespace

void set_icpc_languages(Draft& draft, const Package& package, const Fields& problem) {
  if (Words names = problem.words("languages").value_or(Words{"all"}); names != Words{"all"}) {
    if (std::ranges::count(names, "python3") > 0) names.emplace_back("pypy3");
    set_languages(draft, names);
  }
  add_included_files(draft, package);
  read_time_factors(draft, package);
}

}  // namespace judged::packages
