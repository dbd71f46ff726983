#include <algorithm>
#include <clocale>
#include <filesystem>

#include "base/file.hpp"
#include "judgectl/commands/commands.hpp"
#include "packages/interruption.hpp"

namespace judged::ctl {
namespace {

struct Failure {
  std::string code;
  std::string message;
  int status = 2;
};

std::string with_remedy(const std::system_error& error) {
  const auto* on_path = dynamic_cast<const std::filesystem::filesystem_error*>(&error);
  const std::string message =
      on_path != nullptr ? on_path->path1().string() + ": " + error.code().message() : error.what();
  if (error.code() == std::errc::permission_denied || error.code() == std::errc::operation_not_permitted)
    return message + ". Try it with sudo.";
  if (error.code() == std::errc::no_such_file_or_directory) return message + ". Check the path.";
  if (error.code() == std::errc::no_space_on_device) return message + ". Free some space.";
  return message + ".";
}

Failure current_failure() {
  try {
    throw;
  } catch (const CheckFailed& error) {
    return {error.code(), error.what(), 1};
  } catch (const Refusal& error) {
    return {error.code(), error.what()};
  } catch (const packages::Interrupted& error) {
    return {"interrupted", error.what()};
  } catch (const protocol::Unreachable& error) {
    if (packages::stop_requested) return {"interrupted", packages::Interrupted{}.what()};
    return {"unreachable", error.what()};
  } catch (const std::system_error& error) {
    return {"system", with_remedy(error)};
  } catch (const std::exception& error) {
    return {"internal", error.what()};
  }
}

void complain(const std::string& message) {
  std::fprintf(stderr, "judgectl: %s\n", printable(message).c_str());
}

// Runs the command that `words` name, prints what it gives or its error, and returns the exit status.
int run_program(const Command& program, const Words& words) {
  // A line that does not parse gets its error as JSON too.
  const auto options_end = std::ranges::find(words, "--");
  bool as_json = std::find(words.begin(), options_end, "--json") != options_end;
  std::string output;
  int status = 0;
  try {
    const CommandLine line = parse_command_line(program, words);
    if (line.command != nullptr) as_json = line.arguments.has("--json");
    Printout printout = line.command != nullptr ? line.command->run(line.arguments)
                                                : Printout{{{"help", line.help}}, line.help};
    output = as_json ? json_text(printout.data) + "\n" : std::move(printout.text);
    status = printout.passed ? 0 : 1;
  } catch (...) {
    const Failure failure = current_failure();
    complain(failure.message);
    if (as_json)
      output = json_text({{"error", {{"code", failure.code}, {"message", failure.message}}}}) + "\n";
    status = failure.status;
  }
  try {
    write_all(STDOUT_FILENO, output);
  } catch (const std::system_error& error) {
    complain("Standard output cannot be written: " + error.code().message() + ".");
    return 2;
  }
  return status;
}

}  // namespace
}  // namespace judged::ctl

int main(int argc, char** argv) {
  // libarchive takes and gives file names in the locale's encoding.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return judged::ctl::run_program(judged::ctl::judgectl(), {argv + 1, argv + argc});
}
