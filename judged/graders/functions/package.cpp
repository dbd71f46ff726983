#include "judged/graders/functions/package.hpp"

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace judged::functions {
namespace {

using sandbox::MemoryFile;

// A comment that only mentions the marker does not count.
bool gives_result_openly(std::string_view source) {
  for (const char* sign : {"\"---RESULT---", "'---RESULT---", "\\n---RESULT---", "---RESULT---\\n",
                           "result.accept(", "result.wrong_answer("}) {
    if (source.find(sign) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

Package prepare_package(const Evaluator& evaluator, const std::map<std::string, std::string>& environment) {
  const AuthorProgram& author = evaluator.program;
  std::string marker = "---RESULT-" + random_token() + "---";
  bool builds_marker = true;
  const auto bundle = std::make_shared<MemoryFile>();
  for (const std::string& file : author.files) {
    // The host puts it back once it has read its settings.
    const std::string name = file == author.language->source_name ? ".judged-" + file : file;
    if (!file.ends_with(".py")) {
      bundle->append_entry(name, open_file(author.folder / file).get());
      continue;
    }
    const std::string source = read_file(author.folder / file);
    builds_marker &= !gives_result_openly(source);
    bundle->append_entry(name, MemoryFile::sealed(replace_all(source, plain_marker, marker)).fd());
  }
  bundle->seal();
  const Json settings{{"source", author.sources[0]},
                      {"arguments", author.arguments},
                      {"marker", marker},
                      {"environment", environment}};
  return {
      {author.language, MemoryFile::sealed(to_text(settings)), Bytes{}, bundle, author.language->toolchain()},
      std::move(marker),
      builds_marker};
}

}  // namespace judged::functions
