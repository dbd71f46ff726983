#include "judged/graders/communication.hpp"

#include <poll.h>

#include <list>

#include "base/file.hpp"

namespace judged {
namespace {

using sandbox::Pipe;

struct Party {
  Process process;
  // The daemon holds these too, so that writing to a party that has ended neither blocks nor kills.
  std::vector<Fd> inboxes;
  // And these until it has ended, so that no party can fail of another's end before the daemon knows of that.
  std::vector<Fd> outboxes;
  std::optional<Execution> ran;
};

class Communication {
 public:
  Communication(const CompiledProblem& compiled, const TestCase& test, const Worker& worker)
      : test_{test}, referee_{compiled.problem->interactor.value()} {
    const Fd input = test.input.reopen();
    Launch managing{.limits = referee_.program.limits,
                    .core = worker.core,
                    .input = input.get(),
                    .lend = {{"input.txt", test.input.fd()}},
                    .fresh = true};
    // So that in a deadlock a copy's time runs out first.
    managing.limits.wall += 2 * test.rules.limits.wall;
    std::vector<Fd> managers_inboxes;
    std::vector<Fd> managers_outboxes;
    for (int index = 0; index < referee_.processes; ++index) {
      Pipe down{0666};
      Pipe up{0666};
      for (const auto& [name, end] :
           {std::pair{"judged.from", &up.read_end}, std::pair{"judged.to", &down.write_end}})
        managing.lend[managing.arguments.emplace_back(name + std::to_string(index))] = end->get();
      parties_.push_back(
          {worker.executor.start(*compiled.solution, launch_of_copy(index, down, up, worker))});
      parties_.back().inboxes.push_back(std::move(down.read_end));
      parties_.back().outboxes.push_back(std::move(up.write_end));
      managers_inboxes.push_back(std::move(up.read_end));
      managers_outboxes.push_back(std::move(down.write_end));
    }
    const Words& more = test.rules.checker_args ? *test.rules.checker_args : referee_.program.arguments;
    managing.arguments.insert(managing.arguments.end(), more.begin(), more.end());
    parties_.push_back({worker.executor.start(*compiled.interactor, std::move(managing)),
                        std::move(managers_inboxes), std::move(managers_outboxes)});
  }

  // A copy's failure stands, whatever the manager has said, unless that has failed first.
  Pass run() {
    Ruling ruling;
    while (!std::ranges::all_of(parties_, [](const Party& party) { return party.ran.has_value(); })) {
      Party* ended = wait();
      if (ended == nullptr) continue;
      Execution& ran = ended->ran.emplace(ended->process.finish());
      if (ended == &parties_.back()) {
        ruling = read_ruling(referee_, test_.worth, std::move(ran));
        if (ruling.verdict == Verdict::IE) return {{Verdict::IE}, 0, std::move(ruling.message)};
      } else if (ran.verdict != Verdict::OK) {
        return {std::move(ran)};
      }
      ended->outboxes.clear();
    }
    parties_.pop_back();
    Pass pass{all_copies()};
    if (pass.verdict == Verdict::OK) pass.apply(std::move(ruling));
    return pass;
  }

 private:
  Launch launch_of_copy(int index, const Pipe& down, const Pipe& up, const Worker& worker) const {
    Launch launch{.limits = test_.rules.limits, .core = worker.core, .fresh = true};
    if (referee_.names_pipes) {
      launch.arguments = {"judged.from", "judged.to"};
      launch.lend = {{"judged.from", down.read_end.get()}, {"judged.to", up.write_end.get()}};
    } else {
      launch.input = down.read_end.get();
      launch.output = up.write_end.get();
    }
    if (referee_.processes > 1) launch.arguments.push_back(std::to_string(index));
    return launch;
  }

  // Until something happens. Gives a party that has just ended, if there is one.
  Party* wait() {
    std::vector<pollfd> events;
    for (Party& party : parties_) {
      sandbox::PipedRun& pipes = party.process.pipes();
      if (party.ran) {
        for (const Fd& inbox : party.inboxes) events.push_back({inbox.get(), POLLIN});
      } else {
        for (const int fd : {pipes.run().fd(), pipes.output_fd(), pipes.error_fd()})
          events.push_back({fd, POLLIN});
      }
    }
    if (TEMP_FAILURE_RETRY(::poll(events.data(), events.size(), -1)) < 0) throw_errno("poll");
    const auto is_ready = [&](int fd) {
      return std::ranges::any_of(events,
                                 [&](const pollfd& each) { return each.fd == fd && each.revents != 0; });
    };
    std::array<char, 1 << 16> discarded;
    for (Party& party : parties_) {
      sandbox::PipedRun& pipes = party.process.pipes();
      if (party.ran) {
        std::erase_if(party.inboxes, [&](const Fd& inbox) {
          return is_ready(inbox.get()) && read_some(inbox.get(), discarded) == 0;
        });
      } else if (is_ready(pipes.run().fd())) {
        return &party;
      } else if (is_ready(pipes.output_fd()) || is_ready(pipes.error_fd())) {
        pipes.pump(discarded);
      }
    }
    return nullptr;
  }

  // They share the time limit, and each has the memory limit to itself.
  Execution all_copies() {
    Execution all = std::move(parties_.front().ran).value();
    parties_.pop_front();
    sandbox::Usage& usage = all.outcome.usage;
    for (const Party& copy : parties_) {
      const sandbox::Usage& its = copy.ran.value().outcome.usage;
      usage.cpu += its.cpu;
      usage.peak_memory = std::max(usage.peak_memory, its.peak_memory);
    }
    all.verdict = classify(test_.rules.limits, {usage});
    all.detail = explain(all.verdict, test_.rules.limits, {usage});
    return all;
  }

  const TestCase& test_;
  const Referee& referee_;
  std::list<Party> parties_;  // the copies, and then the manager
};

}  // namespace

Pass communicate(const CompiledProblem& compiled, const TestCase& test, const Worker& worker) {
  return Communication{compiled, test, worker}.run();
}

}  // namespace judged
