#include "judged/engine/engine.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>

#include "base/log.hpp"
#include "judged/host/cores.hpp"

namespace judged {
namespace {

bool ran_to_a_clean_end(const TestResult& test) {
  constexpr std::array clean{Verdict::AC, Verdict::WA, Verdict::PE, Verdict::OK};
  return std::ranges::count(clean, test.verdict) > 0;
}

}  // namespace

// A job goes through stages, each a number of tasks that may run at once. The last task to end starts the
// next.
class Engine::RunningJob : public std::enable_shared_from_this<RunningJob> {
 public:
  RunningJob(Engine& engine, std::shared_ptr<Grader> grader, Lane lane, JobListener listener)
      : engine_{engine},
        grader_{std::move(grader)},
        lane_{std::move(lane)},
        listener_{std::move(listener)},
        step_count_{grader_->step_count()} {}

  void begin(int core) {
    if (listener_.on_progress) listener_.on_progress(0, step_count_);
    begin_stage(1, &RunningJob::compile_the_rest);
    attempt("preparing a job", [&] { recipes_ = grader_->prepare(); });
    programs_.resize(recipes_.size());
    return has_solution() ? compile(0, core) : end_task();
  }

 private:
  using Stage = void (RunningJob::*)();
  using Task = void (RunningJob::*)(std::size_t index, int core);

  bool has_solution() const { return !recipes_.empty() && recipes_[0].role == Recipe::Role::solution; }
  bool cut_short() const { return result_.failure || result_.verdict == Verdict::CE; }
  bool abandoned() const { return listener_.abandoned && listener_.abandoned(); }

  // The stages, in order.

  void compile_the_rest() {
    if (has_solution()) note_solution();
    if (cut_short()) return conclude();
    run_stage(&RunningJob::compile, has_solution() ? 1 : 0, recipes_.size(), &RunningJob::hand_over);
  }

  void hand_over() {
    if (cut_short()) return conclude();
    recipes_.resize(has_solution() ? 1 : 0);  // the others' files may be large
    grader_->receive(programs_);
    grade();
  }

  void grade() {
    steps_ = cut_short() ? std::vector<Step>{} : grader_->next_steps();
    if (steps_.empty()) return conclude();
    run_stage(&RunningJob::run_step, 0, steps_.size(), &RunningJob::grade);
  }

  void conclude() {
    grader_->conclude(result_);
    if (cut_short() || !has_solution() || recipes_[0].syntax_check != Recipe::SyntaxCheck::unless_it_runs ||
        recipes_[0].language->product || std::ranges::any_of(result_.tests, ran_to_a_clean_end))
      return deliver();
    recipes_[0].syntax_check = Recipe::SyntaxCheck::first;
    run_stage(&RunningJob::compile, 0, 1, &RunningJob::apply_syntax_check);
  }

  void apply_syntax_check() {
    if (result_.failure || !programs_[0].program) {
      result_ = {.total_score = result_.total_score, .failure = result_.failure};
      note_solution();
    }
    deliver();
  }

  void deliver() {
    if (result_.failure) result_.verdict = Verdict::IE;
    grader_.reset();
    if (engine_.executor_.alive()) listener_.on_result(std::move(result_));
  }

  void note_solution() {
    result_.runtime_version = recipes_[0].language->version();
    result_.compile_output = programs_[0].diagnostics;
    result_.compilation = programs_[0].ran;
    if (!result_.failure && !programs_[0].program) result_.verdict = Verdict::CE;
  }

  // The tasks. Each ends with end_task(), at once or later.

  void compile(std::size_t index, int core) {
    if (give_up()) return end_task();
    const Recipe& recipe = recipes_[index];
    const std::string key = Compiler::key_of(recipe);
    const auto take_when_ready = [self = shared_from_this(), index](const Compiled& compiled) {
      self->schedule([self, index, compiled](int) { self->take_compiled(index, compiled); });
    };
    if (engine_.await_compiled(key, take_when_ready)) return;
    Compiled compiled;
    if (auto failure = failure_of("compiling " + recipe.name,
                                  [&] { compiled = engine_.compiler_.compile(recipe, key, core); }))
      compiled = std::move(*failure);
    engine_.share_compiled(key, compiled);
    take_compiled(index, compiled);
  }

  void take_compiled(std::size_t index, const Compiled& compiled) {
    if (const auto* failure = std::get_if<Failure>(&compiled)) {
      fail(*failure);
    } else {
      attempt("copying a program", [&] {
        Compilation& own = programs_[index] = std::get<Compilation>(compiled);
        if (own.program && recipes_[index].role == Recipe::Role::solution && lane_.secrecy != Secrecy::open)
          own.program = own.program->copy_for(lane_.secrecy, recipes_[index].shares_its_file);
      });
    }
    end_task();
  }

  void run_step(std::size_t index, int core) {
    const Step& step = steps_[index];
    if (step.work) {
      const Worker worker{engine_.executor_, core, [this] { return abandoned(); }};
      if (!attempt(step.name, [&] { step.work(worker); }) && step.on_failure) step.on_failure();
      return end_step();
    }
    if (give_up()) return end_step();
    // A copy, as the step may end before it returns.
    std::function{step.wait}([self = shared_from_this()](std::function<void()> then) {
      self->schedule([self, then = std::move(then)](int) {
        then();
        self->end_step();
      });
    });
  }

  void end_step() {
    if (listener_.on_progress) listener_.on_progress(++steps_done_, step_count_);
    end_task();
  }

  // Stages and tasks.

  void begin_stage(std::size_t task_count, Stage next) {
    next_stage_ = next;
    unfinished_ = task_count;
  }

  void run_stage(Task task, std::size_t first, std::size_t end, Stage next) {
    if (first == end) return (this->*next)();
    begin_stage(end - first, next);
    std::vector<Scheduler::Task> tasks;
    for (std::size_t index = first; index < end; ++index)
      tasks.emplace_back(
          [self = shared_from_this(), task, index](int core) { ((*self).*task)(index, core); });
    engine_.scheduler_.continue_with(lane_, std::move(tasks));
  }

  void schedule(Scheduler::Task task) { engine_.scheduler_.continue_with(lane_, {std::move(task)}); }

  void end_task() {
    if (--unfinished_ > 0) return;
    try {
      (this->*next_stage_)();
    } catch (const std::exception& error) {
      log::error(std::string{"a job failed between its steps: "} + error.what());
      // Unless the listener threw, and so has had the result.
      if (!grader_) return;
      result_ = {.total_score = result_.total_score, .failure = Failure{.message = error.what()}};
      deliver();
    }
  }

  // Failures.

  bool give_up() {
    if (!abandoned()) return false;
    fail({.message = "the job's client left"});
    return true;
  }

  bool attempt(const std::string& subject, const std::function<void()>& work) {
    if (give_up()) return false;
    const std::optional<Failure> failure = failure_of(subject, work);
    if (failure) fail(*failure);
    return !failure;
  }

  // Repeats the work while it throws, as often as the config allows.
  std::optional<Failure> failure_of(const std::string& subject, const std::function<void()>& work) {
    engine_.rest_when_quiet_.postpone();
    for (int tries = 1;; ++tries) {
      try {
        work();
        return std::nullopt;
      } catch (const std::exception& error) {
        const auto* authors = dynamic_cast<const AuthorsFault*>(&error);
        Failure failure{authors != nullptr ? Failure::Blame::author : Failure::Blame::machine, error.what(),
                        authors != nullptr ? authors->compile_output : ""};
        if (!engine_.executor_.alive()) return failure;
        log::error(fmt::format("internal error, try {} of {}: {}: {}", tries, engine_.retries_ + 1, subject,
                               error.what()));
        if (tries > engine_.retries_) return failure;
      }
    }
  }

  void fail(const Failure& failure) {
    const std::lock_guard lock{failing_};
    if (!result_.failure) result_.failure = failure;
  }

  Engine& engine_;
  std::shared_ptr<Grader> grader_;
  Lane lane_;
  JobListener listener_;

  std::vector<Recipe> recipes_;
  std::vector<Compilation> programs_;
  std::vector<Step> steps_;
  std::size_t step_count_;
  std::atomic<std::size_t> steps_done_{};
  std::atomic<std::size_t> unfinished_{};
  Stage next_stage_{};
  std::mutex failing_;
  Result result_;
};

Engine::Engine(const Config& config, const Executor& executor, Compiler& compiler,
               std::function<void()> on_rest)
    : executor_{executor},
      compiler_{compiler},
      retries_{config.ie_retries},
      on_rest_{std::move(on_rest)},
      scheduler_{config.workers, usable_cores().cpus} {}

void Engine::start(std::shared_ptr<Grader> grader, const Lane& lane, JobListener listener) {
  const auto job = std::make_shared<RunningJob>(*this, std::move(grader), lane, std::move(listener));
  scheduler_.add(lane, [job](int core) { job->begin(core); });
}

bool Engine::await_compiled(const std::string& key, CompileWaiter waiter) {
  const std::lock_guard lock{mutex_};
  const auto [waiters, is_first] = compiling_.try_emplace(key);
  if (!is_first) waiters->second.push_back(std::move(waiter));
  return !is_first;
}

void Engine::share_compiled(const std::string& key, const Compiled& compiled) {
  std::unique_lock lock{mutex_};
  const auto waiters = compiling_.extract(key);
  lock.unlock();
  for (const CompileWaiter& waiter : waiters.mapped()) waiter(compiled);
}

void Engine::rest() {
  if (scheduler_.load().running > 0) return rest_when_quiet_.postpone();
  executor_.pool().end_idle_slots();
  compiler_.rest();
  on_rest_();
  ::malloc_trim(0);
}

}  // namespace judged
