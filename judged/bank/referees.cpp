#include "judged/bank/entry_parts.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;
using Convention = Referee::Convention;

constexpr std::size_t max_program_files = 1000;
const Words convention_names{"testlib", "icpc", "input-expected-actual", "hustoj", "lemon", "qduoj",
                             "syzoj",   "cms"};
const Words authors_options{"-O2", "-std=gnu++17", "-static"};
const Words points_names{"relative", "absolute", "percent", "hydro", "none"};

Words authors_options_for(const Language& language, const std::optional<Words>& given) {
  return language.options_for(given || !language.takes_problem_options ? given : authors_options);
}

Convention read_convention(Fields& fields) {
  fields.required_choice("convention", convention_names);
  return read_enum<Convention>(fields, "convention", convention_names).value();
}

Referee read_referee(Fields& fields, const Languages& languages, const fs::path& data_dir,
                     bool is_interactor) {
  Referee referee{read_author_program(fields, languages, data_dir)};
  referee.convention = read_convention(fields);
  referee.points =
      read_enum<Referee::Points>(fields, "points", points_names).value_or(Referee::Points::relative);
  if (referee.points == Referee::Points::none && referee.convention != Convention::icpc)
    fields.reject("points", "other than none, which is for the convention icpc");
  if (referee.convention == Convention::icpc)
    referee.passes = static_cast<int>(fields.integer("passes", 1, 100).value_or(1));
  if (referee.convention == Convention::cms && is_interactor) {
    referee.processes = static_cast<int>(fields.integer("processes", 1, most_managed_processes).value_or(1));
    referee.names_pipes = fields.choice("streams", {"stdio", "fifo"}) == "fifo";
  }
  fields.refuse_unknown();
  return referee;
}

}  // namespace

Words files_beneath(const fs::path& folder) {
  Words files;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (!entry.is_regular_file()) continue;
    if (::access(entry.path().c_str(), R_OK) != 0) throw_errno("read " + entry.path().string());
    if (files.size() == max_program_files)
      throw BadValue{folder.string() + " has more than 1,000 files; keep fewer"};
    files.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(files);
  return files;
}

AuthorProgram read_author_program(Fields& fields, const Languages& languages, const fs::path& data_dir) {
  const Words sources = fields.texts("source").value_or(Words{});
  const fs::path main =
      sources.empty() ? "" : fs::path{replace_all(sources[0], "\\", "/")}.lexically_normal();
  // Its whole folder goes into its sandbox, so that must not be the one with the tests.
  if (!main.has_parent_path() || main.is_absolute() || *main.begin() == ".." ||
      !is_regular_file(data_dir / main))
    fields.reject("source", "a file in a subfolder of " + data_dir.string() + ", such as checker/check.cpp");
  // The C++ compiler builds C too.
  const bool is_c = lower_case(main.extension().string()) == ".c";
  const auto named = fields.text("language");
  AuthorProgram program{.language = named ? language_named(languages, *named)
                                          : language_of_file(languages, is_c ? fs::path{"main.cpp"} : main),
                        .folder = data_dir / main.parent_path()};
  if (program.language == nullptr)
    fields.reject(named ? "language" : "source",
                  (named ? "one that is on: " : "in a language that is on: ") + join(ids_of(languages)));
  program.files = files_beneath(program.folder);
  for (const std::string& source : sources) {
    program.sources.push_back(
        fs::path{replace_all(source, "\\", "/")}.lexically_normal().lexically_relative(main.parent_path()));
    if (!std::ranges::binary_search(program.files, program.sources.back()))
      fields.reject("source", "files in the first one's folder");
  }
  program.compiler_options = authors_options_for(*program.language, fields.words("compiler_options"));
  program.arguments = fields.words("args").value_or(Words{});
  program.limits = read_limits(fields, GivenChecker{}.limits);
  return program;
}

Referee referee_of(const GivenChecker& checker, const Languages& languages) {
  const Json entry{{"convention", checker.convention}};
  Fields fields{entry};
  Source source = checker.source;
  const Language& language = languages.at(source.language);
  source.options = authors_options_for(language, source.options);
  return {.program = {.language = &language, .limits = checker.limits, .given = std::move(source)},
          .convention = read_convention(fields),
          .processes = checker.processes,
          .names_pipes = checker.names_pipes};
}

void read_referees(Fields& fields, const Languages& languages, Problem& problem) {
  if (fields.has_section("checker")) {
    Fields checker = fields.section("checker");
    if (lower_case(checker.text("type").value_or("")) == "custom")
      problem.checker = read_referee(checker, languages, problem.data_dir, false);
  }
  if (fields.has_section("scorer")) {
    Fields scorer = fields.section("scorer");
    problem.scorer = read_author_program(scorer, languages, problem.data_dir);
    scorer.refuse_unknown();
  }
  Fields interactor = fields.section("interactor");
  if (!fields.has("interactor")) return;
  interactor.text("type");
  problem.interactor = read_referee(interactor, languages, problem.data_dir, true);
  const Convention convention = problem.interactor->convention;
  if (convention != Convention::icpc && convention != Convention::testlib && convention != Convention::cms)
    interactor.reject("convention", "icpc or testlib, or cms for a manager");
  if (convention != Convention::testlib && problem.checker)
    fields.reject("checker", "left out, as an icpc interactor decides, and so does a manager");
}

}  // namespace judged
