#include "packages/workshop.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/in_order.hpp"
#include "packages/formats/programs.hpp"
#include "packages/interruption.hpp"
#include "packages/labels.hpp"
#include "protocol/run_job.hpp"

namespace judged::packages {
namespace {

constexpr Limits authors_limits = limits_of(std::chrono::seconds{60}, mebibytes(2048));

ProgramRun as_program_run(Result result) {
  if (result.failure)
    throw protocol::Refusal{"machine_failure", "The judge failed: " + result.failure->message};
  if (result.verdict == Verdict::CE)
    return {.fault = "it does not compile" + first_error_in(result.compile_output)};
  TestResult& ran = result.tests.at(0);
  ProgramRun run{.exit_code = ran.exit.code.value_or(128),
                 .output = std::move(ran.output.head),
                 .errors = std::move(ran.error.head)};
  if (ran.verdict != Verdict::OK && ran.verdict != Verdict::RE)
    run.fault = "it ended in " + name_of(ran.verdict);
  if (!ran.exit.code && run.errors.empty()) run.errors = ran.message;
  for (File& file : result.fetched) run.files[file.path] = std::move(file.bytes);
  return run;
}

}  // namespace

std::string ProgramRun::last_words() const {
  const std::string_view printed = trim(trim(errors).empty() ? output : errors);
  return printed.empty() ? fmt::format("it exited with {}", exit_code) : join(split(tail(printed, 300)), " ");
}

bool Workshop::is_open() const try {
  protocol::Client{socket_}.call({"capacity"});
  return true;
} catch (const protocol::Unreachable&) {
  return false;
} catch (const protocol::Refusal& refusal) {
  if (refusal.code() != "forbidden") throw;
  return false;
}

ProgramRun Workshop::run(const PackageProgram& program, PlainRun run) const {
  check_for_stop();
  if (!program.obstacle.empty()) return {program.obstacle};
  Source source = program.source;
  source.compile_limits = authors_limits;
  source.with_packages = true;
  if (lacks_testlib(source)) {
    if (!testlib_) return {"it includes testlib.h, which the package lacks. Name a copy with --testlib"};
    source.files.push_back({"testlib.h", read_file(*testlib_)});
  }
  run.limits = authors_limits;
  StoppableClient client{socket_};
  try {
    return as_program_run(protocol::run_job(client, {std::move(source), std::move(run)}));
  } catch (const protocol::Refusal& refusal) {
    if (refusal.reason() == protocol::language_reason)
      return {"judged has no language " + program.source.language};
    if (!is_one_of(refusal.code(), "bad_request too_large")) throw;
    return {.fault = std::string{"judged refuses it: "} + refusal.what()};
  }
}

ProgramRun Workshop::run_to_make(const std::string& purpose, const PackageProgram& program,
                                 PlainRun run) const {
  ProgramRun ran = this->run(program, std::move(run));
  const std::string cause = ran.obstacle + ran.fault;
  if (cause.empty() && ran.exit_code == 0) return ran;
  bad_package(fmt::format("{} cannot make {}: {}. Correct it, or add the tests to the package.", program.name,
                          purpose, cause.empty() ? ran.last_words() : cause));
}

void Workshop::for_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  work_each(std::clamp(std::thread::hardware_concurrency(), 2U, 8U), numbers, work);
}

const std::filesystem::path& Workshop::folder() {
  const std::lock_guard lock{mutex_};
  if (!scratch_) folder_ = canonical(scratch_.emplace(std::filesystem::temp_directory_path() / "").path());
  return folder_;
}

std::filesystem::path Workshop::keep(const std::filesystem::path& name, std::string_view bytes) {
  std::filesystem::path path = folder() / name;
  {
    const std::lock_guard lock{mutex_};
    allowance_.take_file(bytes.size());
    create_directories(path.parent_path());
  }
  write_file(path, bytes);
  return path;
}

Words command_words(std::string_view command) {
  Words words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    const bool separates = quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!std::exchange(is_in_word, !separates) && !separates) words.emplace_back();
    if (separates) continue;
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter == '\\' && quote == 0 && at + 1 < command.size() ? command[++at] : letter;
    }
  }
  return words;
}

}  // namespace judged::packages
