#include "judged/service/reading.hpp"

#include <fmt/core.h>

#include "base/fences.hpp"
#include "base/file.hpp"
#include "judged/bank/samples.hpp"
#include "judged/bank/statement.hpp"
#include "protocol/refusal.hpp"

namespace judged {
namespace {

std::vector<File> files_with(SamplesAre place, const Problem& problem, const Languages& languages,
                             const Config& config) {
  if (!exists(problem.statement_file)) {
    throw protocol::Refusal{"not_found", "The bank has no statement for " + problem.id +
                                             ". Tell the judge's operator, and go on to another problem."};
  }
  std::vector<File> files{{statement_file_name(config), full_statement(problem, languages, config, place)}};
  int number = 0;
  for (Sample& sample : read_samples(problem)) {
    const std::string stem = fmt::format("sample/{}{}", problem.file_prefix, ++number);
    files.push_back({stem + ".in", std::move(sample.input)});
    files.push_back({stem + ".ans", std::move(sample.answer)});
  }
  if (problem.evaluator && !problem.evaluator->template_file.empty())
    files.push_back(
        {problem.evaluator->template_file.filename(), read_file(problem.evaluator->template_file)});
  for (const auto& [language, grader] : problem.graders) {
    for (const std::string& file : grader.open.files)
      files.push_back({fmt::format("grader/{}/{}", language, file), read_file(grader.open.path / file)});
  }
  return files;
}

}  // namespace

std::vector<File> public_files(const Problem& problem, const Languages& languages, const Config& config) {
  return files_with(SamplesAre::in_files, problem, languages, config);
}

std::string public_text(const Problem& problem, const Languages& languages, const Config& config) {
  // Nobody reads a longer sample, and it would fill a model's context.
  constexpr std::size_t most_of_a_sample = 4000;
  constexpr std::size_t most_of_another_file = 64'000;
  const std::vector<File> files = files_with(SamplesAre::in_the_text, problem, languages, config);
  std::string text = files[0].bytes;
  for (const auto& [path, bytes] : std::span{files}.subspan(1)) {
    const std::string_view shown =
        head(bytes, path.starts_with("sample/") ? most_of_a_sample : most_of_another_file);
    text += fmt::format("\n\n### {}\n\n{}", path, in_fence(shown));
    if (shown.size() < bytes.size()) text += fmt::format("[… truncated; {} bytes in all]\n", bytes.size());
  }
  return text;
}

}  // namespace judged
