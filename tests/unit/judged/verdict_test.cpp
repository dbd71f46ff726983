#include <future>

#include "judged/engine/classify.hpp"
#include "judged/engine/scheduler.hpp"
#include "model/result.hpp"
#include "tests/unit/catch.hpp"

using namespace judged;
using namespace std::chrono_literals;
using sandbox::Ending;

namespace {
constexpr Limits limits{1s, 3s, mebibytes(256)};
}

TEST_CASE("the first verdict that applies wins") {
  const Bytes over{limits.memory.count + 1};
  const auto [evidence, verdict] = GENERATE_COPY(
      table<Evidence, Verdict>({{{{.cpu = 1s, .peak_memory = limits.memory}}, Verdict::OK},
                                {{{.cpu = 1s + 1us}}, Verdict::TLE},
                                {{{.ending = Ending::wall_limit}}, Verdict::TLE},
                                {{{.signal = 11, .cpu = 2s}}, Verdict::TLE},
                                {{{.cpu = 2s, .peak_memory = over}}, Verdict::MLE},
                                {{{.signal = 9, .out_of_memory = true}}, Verdict::MLE},
                                {{{.signal = 6}, false, true}, Verdict::MLE},
                                {{{.signal = 9}}, Verdict::RE},
                                {{{.exit_code = 137}}, Verdict::RE},
                                {{{.ending = Ending::forbidden_call}}, Verdict::RE},
                                {{{.ending = Ending::killed, .out_of_memory = true}, true}, Verdict::OLE},
                                {{{.signal = 9, .host_out_of_memory = true}, true}, Verdict::IE}}));
  CHECK(name_of(classify(limits, evidence)) == name_of(verdict));
}

TEST_CASE("only a doubtful TLE is run again") {
  CHECK(deserves_second_run(limits, {.cpu = 1050ms}));
  CHECK(deserves_second_run(limits, {.ending = Ending::cpu_limit, .cpu = 1100ms, .waited = 900ms}));
  CHECK_FALSE(deserves_second_run(limits, {.ending = Ending::cpu_limit, .cpu = 1100ms}));
  CHECK_FALSE(deserves_second_run(limits, {.ending = Ending::wall_limit, .wall = 3s}));
}

TEST_CASE("lanes take turns, and background work comes last") {
  Scheduler scheduler{1, {0}};
  std::promise<void> queued;
  std::promise<void> done;
  std::string order;
  scheduler.add({"hold"}, [&](int) { queued.get_future().wait(); });
  scheduler.add({"later", true}, [&](int) { done.set_value(); });
  for (const char letter : std::string{"aaabb"})
    scheduler.add({std::string{letter}}, [&order, letter](int) { order += letter; });
  scheduler.continue_with({"a"}, {[&](int) { order += 'A'; }});
  queued.set_value();
  done.get_future().wait();
  CHECK(order == "Ababaa");
}

TEST_CASE("more lanes win a user no more turns") {
  Scheduler scheduler{1, {0}};
  std::promise<void> queued;
  std::promise<void> done;
  std::string order;
  scheduler.add({"hold"}, [&](int) { queued.get_future().wait(); });
  scheduler.add({"later", true}, [&](int) { done.set_value(); });
  for (const char letter : std::string{"abcdXX"})
    scheduler.add({.name = {letter}, .user = letter == 'X' ? 2U : 1U},
                  [&order, letter](int) { order += letter; });
  queued.set_value();
  done.get_future().wait();
  CHECK(order == "aXbXcd");
}
