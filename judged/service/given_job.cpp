#include "judged/service/given_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "judged/bank/problem.hpp"
#include "judged/graders/plain_run.hpp"
#include "judged/graders/recipes.hpp"
#include "protocol/message.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;
using protocol::Refusal;

// What a sandbox has room for, less what its runtime needs.
constexpr std::size_t max_files_and_folders = 2000;
constexpr std::size_t max_command_words = 100;
constexpr std::size_t max_command_bytes = 2000;
constexpr Bytes max_kept_output = mebibytes(64);

void check_command_words(const Words& words, const std::string& what) {
  const std::string all = join(words, "   ");
  if (all.find('\0') != std::string::npos) throw Refusal{"bad_request", what + " cannot hold a NUL."};
  if (words.size() > max_command_words || all.size() > max_command_bytes)
    throw Refusal{"too_large", what + " may be 100 words and 2,000 bytes, counting three for each word."};
}

// The files that will lie in one sandbox's working folder.
class Workspace {
 public:
  Workspace(const Language& language, Bytes memory) : room_{memory} {
    taken_ = {{language.source_name, false}, {std::string{own_libraries_folder}, false}};
    if (language.product) taken_.emplace(*language.product, false);
  }

  void add(const std::vector<File>& files) {
    for (const File& file : files) {
      require_relative_path(file.path);
      take(file.path, false);
      for (fs::path folder = fs::path{file.path}.parent_path(); !folder.empty();
           folder = folder.parent_path())
        take(folder, true);
      size_.count += file.bytes.size();
      if (size_ > room_ || taken_.size() > max_files_and_folders) {
        throw Refusal{
            "too_large",
            "A program's files must fit its memory limit, and with their folders number at most 2,000."};
      }
    }
  }

 private:
  void take(const std::string& path, bool is_folder) {
    const auto [known, is_new] = taken_.emplace(path, is_folder);
    if (is_new || (is_folder && known->second)) return;
    throw Refusal{"bad_request",
                  "The path " + in_quotes(path) +
                      " is given twice, or is one that the runtime uses. Name the file otherwise."};
  }

  Bytes room_;
  Bytes size_;
  std::map<std::string, bool> taken_;  // whether each is a folder
};

const Language& language_of(Source& source, const Languages& languages) {
  source.language = lower_case(trim(source.language));
  const auto found = languages.find(source.language);
  if (found == languages.end()) {
    throw Refusal{"bad_request",
                  fmt::format("The language {} is not on. Set lang to one of: {}.",
                              in_quotes(source.language), join(ids_of(languages))),
                  protocol::language_reason};
  }
  return found->second;
}

const Language& check_source(Source& source, const Languages& languages, Bytes memory,
                             const std::vector<File>& data_files = {}) {
  const Language& language = language_of(source, languages);
  protocol::check_source_size(source.code.size());
  if (source.options && !source.options->empty() && !language.compiler_options)
    throw Refusal{"bad_request", language.id + " takes no compiler_options. Leave them out."};
  Workspace workspace{language, memory};
  workspace.add(source.files);
  workspace.add(data_files);
  Words words = linked_files(language, source);
  std::ranges::copy(language.options_for(source.options), std::back_inserter(words));
  check_command_words(words, "The compiler's options, with the names of the files that it compiles,");
  return language;
}

}  // namespace

void require_relative_path(const std::string& path) {
  const auto unsafe = [](const fs::path& part) {
    return part.empty() || part == "." || part == ".." || part.native().size() > 255;
  };
  if (path.empty() || path.size() > 1024 || path.find('\0') != std::string::npos || path.starts_with('/') ||
      path.find("//") != std::string::npos || std::ranges::any_of(fs::path{path}, unsafe))
    throw Refusal{"bad_request",
                  "The path " + in_quotes(path) + " must be relative, without . or .., and short."};
}

std::shared_ptr<Grader> grader_of(Job job, const Languages& languages, const Graders& graders) {
  if (auto* run = std::get_if<PlainRun>(&job.work)) {
    const Language& language = check_source(job.source, languages, run->limits.memory, run->files);
    check_command_words(run->arguments, "A run's args");
    return plain_run_grader(language, std::move(job.source), std::move(*run));
  }
  auto& given = std::get<GivenTests>(job.work);
  Bytes least_memory = given.limits.memory;
  for (const GivenTest& test : given.tests)
    least_memory = std::min(least_memory, test.limits.value_or(given.limits).memory);
  const Language& language = check_source(job.source, languages, least_memory);
  if (given.checker) language_of(given.checker->source, languages);
  Problem problem = problem_of(given, language, languages);
  if (given.checker) {
    std::vector<File> lent;
    for (std::string& name : lent_files(problem.checker.value().convention))
      lent.push_back({std::move(name)});
    check_source(given.checker->source, languages, given.checker->limits.memory, lent);
  }
  if (2 * given.kept_output * given.tests.size() > max_kept_output.count)
    throw Refusal{
        "too_large",
        "Both streams of all tests together may keep 64 MiB. Lower keep_output, or send fewer tests."};
  return graders.for_given_tests(std::move(problem), language, std::move(job.source), std::move(given));
}

}  // namespace judged
