#pragma once

#include "judged/engine/executor.hpp"
#include "judged/graders/problem.hpp"

// The conventions of custom checkers and interactors.
namespace judged {

// A test as those who judge it need it.
struct TestCase {
  const TestRules& rules;
  const sandbox::MemoryFile& input;
  std::function<Reader()> answer;  // from its start
  Bytes answer_size{};
  double worth{};
  int feedback{-1};  // the files that the referee left in the pass before
};

struct NextPass {
  Fd input;
  Fd feedback;
};

struct Ruling {
  Verdict verdict{};  // IE if the referee failed
  double score{};
  std::string message;
  std::optional<NextPass> next_pass;
  Fd log;  // of a testlib interactor, for the checker
};

// Holds the files that a referee's launch lends.
class RefereeLaunch {
 public:
  // Without `output` it is an interactor's, whose streams the caller sets.
  RefereeLaunch(const Referee& referee, const TestCase& test, const sandbox::MemoryFile* output, int core);

  Launch launch;

 private:
  sandbox::MemoryFile answer_;
  Fd standard_input_;
};

// The files that a referee of this convention is lent in its working folder.
Words lent_files(Referee::Convention convention);

Ruling read_ruling(const Referee& referee, double worth, Execution ran);

}  // namespace judged
