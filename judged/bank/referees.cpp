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
const Words convention_names{"testlib", "icpc", "input-expected-actual", "hustoj", "lemon", "qduoj", "syzoj"};
const Words authors_options{"-O2", "-std=gnu++17", "-static"};
const Words points_names{"relative", "absolute", "percent", "hydro", "none"};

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

Convention read_convention(Fields& fields) {
  fields.required_choice("convention", convention_names);
  return read_enum<Convention>(fields, "convention", convention_names).value();
}

Referee read_referee(Fields& fields, const Languages& languages, const fs::path& data_dir) {
  Referee referee{read_author_program(fields, languages, data_dir)};
  referee.convention = read_convention(fields);
  referee.points =
      read_enum<Referee::Points>(fields, "points", points_names).value_or(Referee::Points::relative);
  if (referee.points == Referee::Points::none && referee.convention != Convention::icpc)
    fields.reject("points", "other than none, which is for the convention icpc");
  if (referee.convention == Convention::icpc)
    referee.passes = static_cast<int>(fields.integer("passes", 1, 100).value_or(1));
  fields.refuse_unknown();
  return referee;
}

}  // namespace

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
  AuthorProgram program{.language = language_of_file(languages, is_c ? fs::path{"main.cpp"} : main),
                        .folder = data_dir / main.parent_path()};
  if (program.language == nullptr)
    fields.reject("source", "in a language that is on: " + join(ids_of(languages)));
  program.files = files_beneath(program.folder);
  for (const std::string& source : sources) {
    program.sources.push_back(
        fs::path{replace_all(source, "\\", "/")}.lexically_normal().lexically_relative(main.parent_path()));
    if (!std::ranges::binary_search(program.files, program.sources.back()))
      fields.reject("source", "files in the first one's folder");
  }
  program.compiler_options =
      program.language->options_for(fields.words("compiler_options").value_or(authors_options));
  program.arguments = fields.words("args").value_or(Words{});
  program.limits = read_limits(fields, GivenChecker{}.limits);
  return program;
}

Referee referee_of(const GivenChecker& checker, const Languages& languages) {
  const Json entry{{"convention", checker.convention}};
  Fields fields{entry};
  Source source = checker.source;
  source.options = source.options.value_or(authors_options);
  return {{.language = &languages.at(source.language), .limits = checker.limits, .given = std::move(source)},
          read_convention(fields)};
}

void read_referees(Fields& fields, const Languages& languages, Problem& problem) {
  if (fields.has_section("checker")) {
    Fields checker = fields.section("checker");
    if (lower_case(checker.text("type").value_or("")) == "custom")
      problem.checker = read_referee(checker, languages, problem.data_dir);
  }
  Fields interactor = fields.section("interactor");
  if (!fields.has("interactor")) return;
  interactor.text("type");
  problem.interactor = read_referee(interactor, languages, problem.data_dir);
  const Convention convention = problem.interactor->convention;
  if (convention != Convention::icpc && convention != Convention::testlib)
    interactor.reject("convention", "icpc or testlib");
  if (convention == Convention::icpc && problem.checker)
    fields.reject("checker", "left out, as an icpc interactor decides");
}

}  // namespace judged
