#include "judged/graders/test_supply.hpp"

#include <thread>

#include "base/file.hpp"
#include "judged/graders/fingerprint.hpp"
#include "judged/graders/test_data.hpp"

namespace judged {
namespace {

TestResult run_from_files(InputCache& inputs, const Problem& problem, const Test& test,
                          const TestRunner& run) {
  const auto input = inputs.borrow(problem.data_dir / test.input, problem.binary);
  const Fd answer = test.answer.empty() ? sandbox::MemoryFile::sealed("").reopen()
                                        : open_file(problem.data_dir / test.answer);
  const auto read_answer = [&] {
    ::lseek(answer.get(), 0, SEEK_SET);
    return normalised(reader_of(answer.get()), problem.binary);
  };
  return run({*test.rules, *input, read_answer, {file_size(answer.get())}, test.worth});
}

}  // namespace

TestSupply tests_from_files(InputCache& inputs, std::optional<Micros> bank_open_since) {
  return [&inputs, bank_open_since](const Problem& problem, std::size_t index, const TestRunner& run) {
    const Test& test = problem.tests[index];
    Words files{problem.data_dir / test.input};
    if (!test.answer.empty()) files.push_back(problem.data_dir / test.answer);
    const auto stamps = [&] {
      std::string all;
      for (const std::string& file : files) all += stamp_of(AT_FDCWD, file);
      return all;
    };
    const std::string before = stamps();
    TestResult result = run_from_files(inputs, problem, test, run);
    // The run may have fallen between the changes of the input and of the answer.
    const auto being_edited = [&](const std::string& file) {
      return bank_open_since && !has_settled(AT_FDCWD, file) && changed_at(AT_FDCWD, file) > *bank_open_since;
    };
    if (result.verdict != Verdict::AC && std::ranges::any_of(files, being_edited))
      std::this_thread::sleep_for(settling_time);
    if (stamps() != before) throw std::runtime_error{test.input + " or its answer changed during its run"};
    return result;
  };
}

TestSupply tests_from_memory(std::function<std::vector<GivenTest>()> load) {
  struct Loaded {
    std::mutex mutex;
    std::optional<std::vector<GivenTest>> tests;
  };
  return [load = std::move(load), loaded = std::make_shared<Loaded>()](
             const Problem& problem, std::size_t index, const TestRunner& run) {
    std::unique_lock lock{loaded->mutex};
    if (!loaded->tests) loaded->tests = load();
    const GivenTest& given = loaded->tests->at(index);
    lock.unlock();
    const Test& test = problem.tests[index];
    return run({*test.rules,
                sandbox::MemoryFile::sealed(given.input),
                [&] { return reader_of(given.answer); },
                {given.answer.size()},
                test.worth});
  };
}

}  // namespace judged
