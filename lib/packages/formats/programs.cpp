#include "packages/formats/programs.hpp"

#include <cstring>

#include "base/fields.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "packages/formats/program_scripts.hpp"
#include "packages/formats/python2.hpp"
#include "protocol/limits.hpp"
#include "protocol/refusal.hpp"

namespace judged::packages {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_program_files = 256;

bool is_cpp_source(const fs::path& file) {
  return is_one_of(extension_of(file), ".cpp .cc .cxx .c++") || file.extension() == ".C";
}

bool is_python_source(const fs::path& file) { return is_one_of(extension_of(file), ".py .py3 .py2"); }

Words included_names(const std::string& source) {
  Words names;
  for (const std::string& line : split(source, "\n")) {
    if (!trim(line).starts_with('#')) continue;
    const Words words = split(line, "# \t\r\"<>");
    if (words.size() >= 2 && words[0] == "include") names.push_back(words[1]);
  }
  return names;
}

void gather_headers(const Package& package, const fs::path& inner, ProgramFiles& files,
                    std::set<std::string>& seen) {
  if (!seen.insert(inner).second) return;
  if (seen.size() > max_program_files) unsupported("programs of more than 256 files");
  const fs::path source = files.at(inner);
  for (const std::string& name : included_names(read_file(package.file(source)))) {
    const fs::path beside = source.parent_path();
    const auto header =
        package.first_of({beside / name, beside.parent_path() / name, fs::path{"files"} / name, name});
    if (!header || !fs::is_regular_file(*header)) continue;
    const fs::path place = (inner.parent_path() / name).lexically_normal();
    if (place.is_absolute() || *place.begin() == "..") {
      unsupported("the include of " + in_quotes(name) + " in " + package.shown(source),
                  "Put the header beside the source.");
    }
    files.emplace(place, *header);
    gather_headers(package, place, files, seen);
  }
}

// Only those at its top.
Words main_sources(const Package& package, const fs::path& program, ProgramFiles files) {
  std::erase_if(files, [](const auto& file) { return file.first.find('/') != std::string::npos; });
  Words names;
  for (const auto& [name, path] : files) names.push_back(name);
  if (std::ranges::any_of(names, is_cpp_source)) {
    std::erase_if(names, [](const std::string& name) { return !is_cpp_source(name); });
    return names;
  }
  if (names.size() == 1 && is_python_source(names[0])) return names;
  Words sources = sources_among(package, files);
  if (sources.empty()) {
    unsupported(
        "the program " + package.shown(program) + (names.size() == 1 ? "" : " (" + join(names) + ")"),
        "Give it sources in one of judged's languages with one named main, or build and run scripts.");
  }
  return sources;
}

ProgramFiles files_at(const Package& package, const fs::path& program) {
  if (fs::is_directory(package.path / program)) return files_of_program(package, program);
  package.file(program);
  return {{program.filename(), package.path / program}};
}

Json add_program_files(const Package& package, const fs::path& program, ProgramFiles files,
                       const std::string& role, const std::string& convention, Draft& draft) {
  const auto scripted = read_program_scripts(package, files);
  const bool runs_scripts = files.contains("build") || files.contains("run");
  Words sources = scripted       ? scripted->sources
                  : runs_scripts ? Words{files.contains("run") ? "run" : "build"}
                                 : main_sources(package, program, files);
  Json fields = Json::object();
  if (!convention.empty()) fields["convention"] = convention;
  if (role == "checker") fields["type"] = "custom";
  if (runs_scripts) {
    fields["language"] = "scripts";
    draft.notes.push_back("Its " + role +
                          " is built and run by its own scripts, which use the host's programs.");
  } else if (is_python_source(sources[0])) {
    sources.resize(1);
    if (is_python2(sources[0], read_file(package.file(files.at(sources[0])))))
      unsupported("Python 2, in " + package.shown(files.at(sources[0])), "Convert it to Python 3.");
  } else if (scripted || is_one_of(language_of_source(sources[0]), "c cpp")) {
    std::set<std::string> seen;
    for (const std::string& source : sources) {
      if (!is_cpp_source(source) && !source.ends_with(".c"))
        unsupported("the source " + package.shown(files.at(source)) + ", which is neither C nor C++");
      gather_headers(package, source, files, seen);
    }
    Words options{"-O2", "-std=gnu++20", "-static"};
    if (scripted) std::ranges::copy(scripted->compiler_options, std::back_inserter(options));
    fields["compiler_options"] = join(options, " ");
  }
  for (const auto& [name, path] : files) draft.files[fs::path{role} / name] = package.file(path);
  for (std::string& source : sources) source = fs::path{role} / source;
  fields["source"] = sources.size() == 1 ? Json(sources[0]) : Json(sources);
  return fields;
}

}  // namespace

Json add_program(const Package& package, const fs::path& program, const std::string& role,
                 const std::string& convention, Draft& draft) {
  return add_program_files(package, program, files_at(package, program), role, convention, draft);
}

PackageProgram package_program(const Package& package, const std::string& name,
                               const ProgramFiles& files) try {
  if (files.size() == 1 && language_of_source(files.begin()->first).empty() &&
      !is_one_of(files.begin()->first, "build run"))
    return {name, {}, "judged has no language for it"};
  Draft apart;
  const Json entry = add_program_files(package, name, files, "", "", apart);
  const Fields fields{entry};
  const std::string main = fields.texts("source").value().at(0);
  Source source{
      .language =
          fields.text("language").value_or(is_python_source(main) ? "python3" : language_of_source(main)),
      .code = bytes_of(apart.files.at(main))};
  if (source.language == "cpp") source.options = fields.words("compiler_options");
  for (const auto& [path, content] : apart.files) {
    if (path != main || source.language == "scripts") source.files.push_back({path, bytes_of(content)});
  }
  return {name, std::move(source)};
} catch (const protocol::Refusal& refusal) {
  return {name, {}, std::string{refusal.what(), std::strlen(refusal.what()) - 1}};
}

PackageProgram package_program(const Package& package, const fs::path& program) {
  if (!fs::exists(package.path / program)) return {package.shown(program), {}, "it is missing"};
  return package_program(package, package.shown(program), files_at(package, program));
}

bool includes_testlib(const Source& source) {
  return std::ranges::count(included_names(source.code), "testlib.h") > 0;
}

bool lacks_testlib(const Source& source) {
  return includes_testlib(source) && std::ranges::count(source.files, "testlib.h", &File::path) == 0;
}

bool programs_mention(const Draft& draft, const Words& texts) {
  return std::ranges::any_of(draft.files, [&](const auto& file) {
    const auto& [name, content] = file;
    if (language_of_source(name).empty()) return false;
    const std::string source = bytes_of(content);
    return std::ranges::any_of(texts,
                               [&](const auto& text) { return source.find(text) != std::string::npos; });
  });
}

void supply_testlib(Draft& draft, const std::optional<std::string>& testlib) {
  for (const auto& [name, content] : draft.files) {
    const std::string header = fs::path{name}.parent_path() / "testlib.h";
    if (!is_cpp_source(name) || draft.files.contains(header)) continue;
    const Words included = included_names(bytes_of(content));
    if (std::ranges::find(included, "testlib.h") == included.end()) continue;
    if (!testlib) {
      bad_package(fs::path{name}.filename().string() +
                  " includes testlib.h, which the package lacks. Name a copy with --testlib.");
    }
    draft.files[header] = fs::canonical(*testlib);
  }
}

Json stock_checker(const std::string& name) {
  static const Json built_in = parse_json(R"({
    "wcmp": "tokens", "icmp": "tokens", "ncmp": "tokens", "hcmp": "tokens",
    "caseicmp": "tokens", "casencmp": "tokens", "casewcmp": "tokens",
    "uncmp": "unordered_tokens",
    "lcmp": {"type": "tokens", "same_lines": true},
    "fcmp": {"type": "exact_lines", "ignore_blank_end": true},
    "yesno": {"type": "tokens", "ignore_case": true},
    "nyesno": {"type": "tokens", "ignore_case": true},
    "acmp": {"type": "tokens", "absolute": 1.5e-6},
    "rcmp": {"type": "tokens", "absolute": 1.5e-6},
    "rncmp": {"type": "tokens", "absolute": 1.5e-5},
    "dcmp": {"type": "tokens", "absolute": 1e-6, "relative": 1e-6},
    "rcmp4": {"type": "tokens", "absolute": 1e-4, "relative": 1e-4},
    "rcmp6": {"type": "tokens", "absolute": 1e-6, "relative": 1e-6},
    "rcmp9": {"type": "tokens", "absolute": 1e-9, "relative": 1e-9}})");
  return built_in.value(name, Json{});
}

ExampleSolution example_solution(const Package& package, const fs::path& path, const std::string& label) {
  ExampleSolution solution{.file = package.shown(path), .label = label};
  try {
    ProgramFiles files =
        fs::is_directory(package.path / path) ? files_of_program(package, path) : ProgramFiles{{"", path}};
    const Words sources = files.size() == 1 ? Words{files.begin()->first} : sources_among(package, files);
    if (sources.empty()) bad_package("its files do not tell one language and an entry point");
    solution.path = package.file(files.extract(sources[0]).mapped());
    std::uintmax_t size = fs::file_size(solution.path);
    for (const auto& [name, file] : files)
      size += fs::file_size(solution.further_files[name] = package.file(file));
    if (size > protocol::max_source_bytes) bad_package("it has more than 1 MiB");
    if (is_python_source(solution.path) && is_python2(solution.path, read_file(solution.path)))
      solution.skip_reason = "Python 2";
  } catch (const protocol::Refusal& refusal) {
    // A problem can be judged without its examples.
    solution.skip_reason = refusal.what();
  }
  return solution;
}

}  // namespace judged::packages
