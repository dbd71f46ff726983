#include "judged/service/trials.hpp"

#include <fmt/core.h>

#include "judged/bank/samples.hpp"
#include "judged/graders/test_data.hpp"
#include "judged/service/file_io_warning.hpp"
#include "judged/service/replies.hpp"

namespace judged {
namespace {

using protocol::Refusal;

// MCP clients give up after a minute.
constexpr Micros run_test_patience = std::chrono::seconds{45};

// What run_test runs a program on: its caller's input, one sample, or else all of them.
struct TrialInput {
  std::optional<std::string> text;
  std::optional<std::size_t> sample_no;
};

TrialInput choose_input(const Problem& problem, Fields& arguments, std::string attachment) {
  auto text = arguments.flag("stdin_attached") == true ? std::move(attachment) : arguments.text("stdin");
  const bool by_number = is_given(arguments, "sample_no");
  if (by_number && text && !text->empty()) throw Refusal{"bad_request", "Give sample_no or stdin, not both."};
  if (!by_number && (text || problem.evaluator)) {
    protocol::check_stdin_size(text ? text->size() : 0);
    return {std::move(text).value_or("")};
  }
  if (problem.sample_count == 0)
    throw Refusal{"bad_request", problem.id + " has no samples. Give stdin instead of sample_no."};
  if (!by_number) return {};
  return {.sample_no = arguments.integer("sample_no", 1, static_cast<std::int64_t>(problem.sample_count))};
}

// Whether only the hidden grader calls the solution.
bool lacks_public_grader(const Problem& problem, const Language& language) {
  const GraderCode* grader = problem.grader_of(language);
  if (grader == nullptr || !grader->hidden) return false;
  const auto can_start = [&](const std::string& name) {
    return grader->main.empty() ? language.links(name) : name == grader->main;
  };
  return std::ranges::none_of(grader->open.files, can_start) &&
         (grader->open.files.empty() || std::ranges::any_of(grader->hidden->files, can_start));
}

// Only an evaluator could tell for its problem, and a referee may need what only the hidden grader says.
bool can_check_samples(const Problem& problem, const Language& language) {
  const GraderCode* grader = problem.grader_of(language);
  const bool has_referee = problem.checker || problem.interactor;
  return !problem.evaluator && !lacks_public_grader(problem, language) &&
         (grader == nullptr || !grader->hidden || !has_referee);
}

TestSupply tests_of(TrialInput input, std::shared_ptr<const Problem> problem) {
  return tests_from_memory([input = std::move(input), problem = std::move(problem)]() mutable {
    std::vector<GivenTest> tests;
    if (input.text) {
      if (!problem->binary) normalise(*input.text);
      tests.push_back({std::move(*input.text)});
      return tests;
    }
    for (Sample& sample : read_samples(*problem))
      tests.push_back({std::move(sample.input), std::move(sample.answer)});
    if (input.sample_no) return std::vector{std::move(tests.at(*input.sample_no - 1))};
    if (tests.size() == problem->sample_count) return tests;
    throw std::runtime_error{problem->sample_zip.string() + " has changed; run `judgectl reload`"};
  });
}

}  // namespace

void Trials::start(ToolCall& call, Attempt attempt, Fields& arguments, std::string attachment) {
  if (!config_.offers_run_test()) {
    throw Refusal{"forbidden",
                  "run_test is off, as this judge's isolation level (landlock) cannot keep it apart from the "
                  "hidden tests. "
                  "submit_code works. The operator can allow it with sandbox.accept_shared_files: true."};
  }
  auto [problem, language, source] = std::move(attempt);
  TrialInput input = choose_input(*problem, arguments, std::move(attachment));
  Admission::Ticket ticket =
      admission_.enter_queue(call.peer, source.size() + (input.text ? input.text->size() : 0));

  const int count = ledger_.count_run_test(call.run, problem->id);
  call.logged["run_test_count"] = count;
  if (input.sample_no) call.logged["sample_no"] = *input.sample_no;
  Json extras{{"run_test_count", count}, {"warnings", file_io_warnings(config_, *problem, source.code)}};
  if (lacks_public_grader(*problem, language)) {
    extras["warnings"].push_back(
        "This problem has no public grader, so run_test builds your code without one and checks nothing. "
        "To try it, add a main program of your own, and leave that out of submit_code.");
  }
  if (count >= config_.reminder_threshold) {
    extras["reminder"] = fmt::format(
        "This is run_test call {} on this problem. Samples are only a first check: reason about the limits "
        "and edge cases, then use submit_code.",
        count);
  }

  // The result and the deadline race to end the call.
  const auto ended = std::make_shared<std::atomic_flag>();
  call.responder->set_deadline(std::max(config_.batch_timeout, run_test_patience), [call, ended] {
    if (!ended->test_and_set())
      call.refuse({"busy",
                   "run_test did not end in time: the judge is busy, or the samples take long. Try again, "
                   "with one sample_no."});
  });
  const auto first_sample = input.text || !can_check_samples(*problem, language)
                                ? std::nullopt
                                : std::optional{input.sample_no.value_or(1)};
  const std::size_t test_count = input.text || input.sample_no ? 1 : problem->sample_count;
  auto answer = [call, ended, extras, first_sample,
                 ticket = std::move(ticket)](const Result& result) mutable {
    ticket.reset();
    Json reply = describe_trial(result, first_sample);
    reply.update(extras);
    if (ended->test_and_set()) return;
    if (result.failure && call.responder->over())
      return call.refuse({"bad_request", "The client left before run_test ended."});
    call.answer(reply, {{"verdict", reply["verdict"]}});
  };
  engine_.start(graders_.for_trial(problem, language, std::move(source), tests_of(std::move(input), problem),
                                   test_count, first_sample ? Checking::with_difference : Checking::none),
                {.name = "run_test " + call.run.run_id,
                 .user = call.peer.uid,
                 .run = call.run.run_id,
                 .secrecy = Secrecy::open},
                {std::move(answer), std::bind_front(&ToolCall::show_progress, call),
                 [responder = call.responder] { return responder->over(); }});
}

}  // namespace judged
