#pragma once

#include <functional>

#include "judged/engine/executor.hpp"
#include "judged/engine/recipe.hpp"
#include "model/result.hpp"

namespace judged {

// What a grader has while one of its steps runs.
struct Worker {
  const Executor& executor;
  int core{};
  std::function<bool()> job_abandoned;  // for a step that may take long
};

// Either work or a wait.
struct Step {
  using Resume = std::function<void(std::function<void()> then)>;

  std::string name;  // for the log
  // Whatever it throws is the machine's failure, and it is then called again.
  std::function<void(const Worker&)> work;
  // Holds no worker. The step ends once its argument has been called, from any thread, and `then` has run.
  std::function<void(Resume)> wait;
  std::function<void()> on_failure;  // optional; called once the work will not be tried again
};

// The part of a job that differs by the kind of problem. The engine calls its members in this order, and
// never while one of its steps runs.
class Grader {
 public:
  virtual ~Grader() = default;

  // The solution, if there is one, comes first. Like a step, it may read files and is called again if it
  // throws.
  virtual std::vector<Recipe> prepare() = 0;
  // One for each recipe. Only a player's may lack its program.
  virtual void receive(std::vector<Compilation> programs) = 0;
  // Steps that may run at once. Called again when all have ended, until it gives none or one has failed.
  virtual std::vector<Step> next_steps() = 0;
  // Always called, and last. A job that was cut short already has its failure, or the verdict CE.
  virtual void conclude(Result& result) = 0;

  // How many steps there will be, for showing progress. Called first.
  virtual std::size_t step_count() const { return 1; }
};

}  // namespace judged
