#include "judgectl/host/programs.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <array>

#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"

namespace judged::ctl {

std::filesystem::path sibling_program(const std::string& name) {
  auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
  if (!std::filesystem::exists(path))
    throw Refusal{"not_found", "There is no " + path.string() + ". Install " + name + " beside judgectl."};
  return path;
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  reading.reset(ends[0]);
  writing.reset(ends[1]);
}

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string output_of(std::vector<std::string> argv) {
  auto [reading, writing] = Pipe{};
  const std::vector<char*> pointers = as_argv(argv);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, writing.get(), STDOUT_FILENO);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error{error, std::generic_category(), "run " + argv[0]};

  writing.reset();
  std::string output = read_all(reading.get());
  TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
  return output;
}

}  // namespace judged::ctl
