#include "protocol/job_check.hpp"

#include <algorithm>
#include <filesystem>

#include "protocol/message.hpp"

namespace judged::protocol {
namespace {

namespace fs = std::filesystem;

// What a sandbox has room for, less what its runtime needs.
constexpr std::size_t max_files_and_folders = 2000;
constexpr std::size_t max_command_words = 100;
constexpr std::size_t max_command_bytes = 2000;
constexpr std::size_t max_fetched_files = 16;
constexpr std::size_t max_fetched_path_bytes = 480;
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
  Workspace(const Runtime& runtime, Bytes memory) : room_{memory} {
    for (const std::string& path : runtime.reserved_paths) taken_.emplace(path, false);
  }

  void add(const std::vector<File>& files) {
    for (const File& file : files) {
      check_relative_path(file.path);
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

void check_fetched_paths(const Words& paths) {
  for (const std::string& path : paths)
    check_relative_path(path.starts_with(scratch_folder) ? path.substr(scratch_folder.size()) : path);
  if (paths.size() > max_fetched_files || join(paths, "").size() > max_fetched_path_bytes)
    throw Refusal{"too_large", "At most 16 files can be fetched, whose paths have 480 bytes in all."};
}

}  // namespace

void check_relative_path(const std::string& path) {
  const auto unsafe = [](const fs::path& part) {
    return part.empty() || part == "." || part == ".." || part.native().size() > 255;
  };
  if (path.empty() || path.size() > 1024 || path.find('\0') != std::string::npos || path.starts_with('/') ||
      path.find("//") != std::string::npos || std::ranges::any_of(fs::path{path}, unsafe))
    throw Refusal{"bad_request",
                  "The path " + in_quotes(path) + " must be relative, without . or .., and short."};
}

std::string entry_name(const Source& source, const std::string& usual_name) {
  return std::ranges::count(source.files, usual_name, &File::path) > 0 ? "_" + usual_name : usual_name;
}

Words linked_files(const Source& source, const Words& linked_extensions) {
  Words linked;
  if (!source.links_files) return linked;
  for (const File& file : source.files) {
    if (std::ranges::count(linked_extensions, lower_case(fs::path{file.path}.extension().string())) > 0)
      linked.push_back(file.path);
  }
  return linked;
}

void check_source(const Source& source, const Runtime& runtime, Bytes memory,
                  const std::vector<File>& data_files) {
  check_size("The source code", source.code.size(), max_job_source_bytes);
  if (source.options && !source.options->empty() && !runtime.takes_options)
    throw Refusal{"bad_request", runtime.id + " takes no compiler_options. Leave them out."};
  Workspace workspace{runtime, memory};
  workspace.add(source.files);
  workspace.add(data_files);
  Words words = linked_files(source, runtime.linked_extensions);
  std::ranges::copy(source.options.value_or(runtime.default_options), std::back_inserter(words));
  check_command_words(words, "The compiler's options, with the names of the files that it compiles,");
}

void check_job(const Job& job, const Runtime& runtime) {
  if (const auto* run = std::get_if<PlainRun>(&job.work)) {
    Runtime renamed = runtime;
    std::ranges::replace(renamed.reserved_paths, runtime.source_name,
                         entry_name(job.source, runtime.source_name));
    check_source(job.source, renamed, run->limits.memory, run->files);
    check_command_words(run->arguments, "A run's args");
    return check_fetched_paths(run->fetch);
  }
  const auto& given = std::get<GivenTests>(job.work);
  Bytes least_memory = given.limits.memory;
  for (const GivenTest& test : given.tests)
    least_memory = std::min(least_memory, test.limits.value_or(given.limits).memory);
  check_source(job.source, runtime, least_memory);
  if (2 * given.kept_output * given.tests.size() > max_kept_output.count)
    throw Refusal{
        "too_large",
        "Both streams of all tests together may keep 64 MiB. Lower keep_output, or send fewer tests."};
}

}  // namespace judged::protocol
