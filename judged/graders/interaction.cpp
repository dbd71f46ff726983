#include "judged/graders/interaction.hpp"

#include <poll.h>
#include <sys/file.h>

#include "base/file.hpp"

namespace judged {
namespace {

using sandbox::MemoryFile;
using sandbox::Pipe;

constexpr int closing_check_milliseconds = 10;

// One side's output. The daemon keeps a write end of its own, and learns by a lock when the side's has
// closed.
class Speech {
 public:
  Speech() : theirs_{open_file(descriptor_path(pipe_.write_end.get()), O_WRONLY)} {
    if (::flock(theirs_.get(), LOCK_EX) != 0) throw_errno("lock a pipe");
  }

  int read_end() const { return pipe_.read_end.get(); }
  Fd take_write_end() { return std::move(theirs_); }
  bool is_held_back() const {
    return pipe_.write_end && ::flock(pipe_.write_end.get(), LOCK_EX | LOCK_NB) == 0;
  }
  // The listener reads the end of its input once the speaker has closed too.
  void release() { pipe_.write_end.reset(); }

 private:
  Pipe pipe_{0666};
  Fd theirs_;
};

// The daemon keeps both ends of both pipes, so neither side learns that the other has ended until the
// daemon says so. That tells a rejection of what the solution said from a rejection of its silence.
class Interaction {
 public:
  Interaction(const CompiledProblem& compiled, const TestCase& test, const Worker& worker)
      : compiled_{compiled},
        test_{test},
        worker_{worker},
        referee_{compiled.problem->interactor.value()},
        solution_{start_solution()},
        interactor_{start_interactor()} {}

  Pass run() {
    while (!ended(solution_) && !ended(interactor_)) {
      wait(-1, closing_check_milliseconds);
      pass_on_closing(solution_, from_solution_);
      pass_on_closing(interactor_, to_solution_);
    }
    return ended(solution_) ? after_solution() : after_interactor();
  }

 private:
  // A side that has closed its output and come to rest means it. One that is busy may be ending.
  static void pass_on_closing(Process& speaker, Speech& speech) {
    if (!speech.is_held_back()) return;
    if (const auto glance = speaker.pipes().run().glance(); glance && !glance->busy) speech.release();
  }

  Process start_solution() {
    const Fd output = from_solution_.take_write_end();
    return worker_.executor.start(*compiled_.solution, {.limits = test_.rules.limits,
                                                        .core = worker_.core,
                                                        .input = to_solution_.read_end(),
                                                        .output = output.get(),
                                                        .fresh = true});
  }

  Process start_interactor() {
    RefereeLaunch prepared{referee_, test_, nullptr, worker_.core};
    Launch& launch = prepared.launch;
    launch.input = from_solution_.read_end();
    const Fd output = to_solution_.take_write_end();
    launch.output = output.get();
    // So that in a deadlock the solution's time runs out first.
    launch.limits.wall += 2 * test_.rules.limits.wall;
    return worker_.executor.start(*compiled_.interactor, launch);
  }

  static bool ended(Process& process) {
    pollfd report{process.pipes().run().fd(), POLLIN};
    return ::poll(&report, 1, 0) > 0;
  }

  // Until something happens, draining the error streams and `unheard`, a pipe whose reader has ended.
  void wait(int unheard, int milliseconds) {
    std::array<pollfd, 5> events{{{solution_.pipes().error_fd(), POLLIN},
                                  {interactor_.pipes().error_fd(), POLLIN},
                                  {unheard, POLLIN},
                                  {solution_.pipes().run().fd(), POLLIN},
                                  {interactor_.pipes().run().fd(), POLLIN}}};
    if (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), milliseconds)) < 0) throw_errno("poll");
    std::array<char, 1 << 16> discarded;
    if (events[0].revents != 0) solution_.pipes().pump(discarded);
    if (events[1].revents != 0) interactor_.pipes().pump(discarded);
    if (events[2].revents != 0) read_some(unheard, discarded);
  }

  Ruling hear_interactor() { return read_ruling(referee_, test_.worth, interactor_.finish()); }

  Pass after_interactor() {
    Ruling ruling = hear_interactor();
    if (ruling.verdict != Verdict::AC && ruling.score == 0) solution_.pipes().run().kill();
    to_solution_.release();
    while (!ended(solution_)) wait(from_solution_.read_end(), -1);
    return conclude(solution_.finish(), std::move(ruling), true);
  }

  Pass after_solution() {
    Execution ran = solution_.finish();
    // The interactor may be on its way out with a rejection, which the solution's crash has overtaken.
    while (ran.verdict != Verdict::OK && interactor_.pipes().run().glance().value_or(sandbox::Glance{}).busy)
      wait(to_solution_.read_end(), 2);
    const bool on_its_own = ended(interactor_);
    from_solution_.release();
    while (!ended(interactor_)) wait(to_solution_.read_end(), -1);
    return conclude(std::move(ran), hear_interactor(), on_its_own);
  }

  Pass conclude(Execution ran, Ruling ruling, bool ruling_came_first) {
    const bool killed = ran.outcome.usage.ending == sandbox::Ending::killed;
    Pass result{std::move(ran)};
    const bool rejected = ruling.verdict != Verdict::AC && ruling.score == 0;
    // An interactor that trips over a crashed solution's silence has not spoilt any verdict.
    if (result.verdict != Verdict::OK && !(rejected && ruling_came_first)) return result;
    if (killed) result.detail.clear();
    if (ruling.verdict == Verdict::AC && compiled_.checker) {
      const MemoryFile log = ruling.log ? MemoryFile::sealed_copy(ruling.log.get(), MemoryFile::Kind::data)
                                        : MemoryFile::sealed("");
      ruling = ask_checker(compiled_, test_, log, worker_);
    }
    result.apply(std::move(ruling));
    return result;
  }

  const CompiledProblem& compiled_;
  const TestCase& test_;
  const Worker& worker_;
  const Referee& referee_;
  Speech to_solution_;
  Speech from_solution_;
  Process solution_;
  Process interactor_;
};

}  // namespace

Pass interact(const CompiledProblem& compiled, const TestCase& test, const Worker& worker) {
  return Interaction{compiled, test, worker}.run();
}

}  // namespace judged
