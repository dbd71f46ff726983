#include "judged/engine/scheduler.hpp"

#include <algorithm>
#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/log.hpp"

namespace judged {
namespace {

struct Waiting {
  Scheduler::Task task;
  std::string run;
  bool hidden{};
};

using Tasks = std::deque<Waiting>;

// Whose turn it is within each run.
class Turns {
 public:
  void add(const Waiting& task) {
    if (!task.run.empty()) ++side_of(task).waiting;
  }

  // A side that is running starts no more while the other waits.
  bool allow(const Waiting& task) const {
    if (task.run.empty()) return true;
    const Sides& sides = runs_.at(task.run);
    const Scheduler::Load& other = sides.at(task.hidden ? 0 : 1);
    return other.running == 0 && (other.waiting == 0 || sides.at(task.hidden ? 1 : 0).running == 0);
  }

  void start(const Waiting& task) {
    if (task.run.empty()) return;
    --side_of(task).waiting;
    ++side_of(task).running;
  }

  void end(const Waiting& task) {
    if (task.run.empty()) return;
    --side_of(task).running;
    const auto is_idle = [](const Scheduler::Load& side) { return side.running + side.waiting == 0; };
    if (std::ranges::all_of(runs_.at(task.run), is_idle)) runs_.erase(task.run);
  }

 private:
  using Sides = std::array<Scheduler::Load, 2>;  // open and hidden

  Scheduler::Load& side_of(const Waiting& task) { return runs_[task.run].at(task.hidden ? 1 : 0); }

  std::map<std::string, Sides> runs_;
};

std::optional<Waiting> take_next(Tasks& tasks, const Turns& turns) {
  if (!turns.allow(tasks.front())) return std::nullopt;
  Waiting task = std::move(tasks.front());
  tasks.pop_front();
  return task;
}

template <class Key, class Member>
class RoundRobin {
 public:
  bool empty() const { return turns_.empty(); }

  // The caller must add a task.
  Member& operator[](const Key& key) {
    const auto [place, is_new] = members_.try_emplace(key);
    if (is_new) turns_.push_back(key);
    return place->second;
  }

  // A member that may not start a task now keeps its place.
  friend std::optional<Waiting> take_next(RoundRobin& robin, const Turns& turns) {
    for (auto turn = robin.turns_.begin(); turn != robin.turns_.end(); ++turn) {
      const auto member = robin.members_.find(*turn);
      std::optional<Waiting> task = take_next(member->second, turns);
      if (!task) continue;
      robin.turns_.erase(turn);
      if (member->second.empty()) {
        robin.members_.erase(member);
      } else {
        robin.turns_.push_back(member->first);
      }
      return task;
    }
    return std::nullopt;
  }

 private:
  std::map<Key, Member> members_;
  std::deque<Key> turns_;
};

using LanesByUser = RoundRobin<unsigned, RoundRobin<std::string, Tasks>>;

}  // namespace

struct Scheduler::Impl {
  explicit Impl(int worker_count) : workers{static_cast<std::size_t>(worker_count)}, threads{workers} {}

  // One call is posted for each task, but which task it runs is decided only now.
  void run_next() {
    std::unique_lock lock{mutex};
    std::optional<Waiting> next = take_next(live, turns);
    if (!next) next = take_next(background, turns);
    if (!next) {
      ++put_off;
      return;
    }
    turns.start(*next);
    --load.waiting;
    ++load.running;
    const int core = free_cores.back();
    free_cores.pop_back();
    lock.unlock();
    try {
      next->task(core);
    } catch (const std::exception& error) {
      log::error(std::string{"a task failed: "} + error.what());
    }
    lock.lock();
    free_cores.push_back(core);
    --load.running;
    turns.end(*next);
    for (std::size_t calls = std::min(put_off, workers); calls > 0; --calls, --put_off) post();
    lock.unlock();
  }

  void add(const Lane& lane, Task task, bool ahead) {
    Tasks& tasks = (lane.background ? background : live)[lane.user][lane.name];
    turns.add(*tasks.insert(ahead ? tasks.begin() : tasks.end(),
                            {std::move(task), lane.run, lane.secrecy != Secrecy::open}));
    ++load.waiting;
    post();
  }

  void post() {
    boost::asio::post(threads, [this] { run_next(); });
  }

  std::size_t workers;
  std::mutex mutex;
  LanesByUser live;
  LanesByUser background;
  std::vector<int> free_cores;
  Load load;
  Turns turns;
  std::size_t put_off{};  // calls that found no task whose turn it was
  boost::asio::thread_pool threads;
};

Scheduler::Scheduler(int workers, const std::vector<int>& cpus) : impl_{std::make_unique<Impl>(workers)} {
  for (auto worker = static_cast<std::size_t>(workers); worker-- > 0;)
    impl_->free_cores.push_back(cpus[worker % cpus.size()]);
}

Scheduler::~Scheduler() { stop(); }

void Scheduler::add(const Lane& lane, Task task) {
  const std::lock_guard lock{impl_->mutex};
  impl_->add(lane, std::move(task), false);
}

void Scheduler::continue_with(const Lane& lane, std::vector<Task> tasks) {
  const std::lock_guard lock{impl_->mutex};
  if (!lane.jobs_take_turns) std::ranges::reverse(tasks);
  for (Task& task : tasks) impl_->add(lane, std::move(task), !lane.jobs_take_turns);
}

Scheduler::Load Scheduler::load() const {
  const std::lock_guard lock{impl_->mutex};
  return impl_->load;
}

void Scheduler::stop() {
  impl_->threads.stop();
  impl_->threads.join();
  // Now, while what they refer to still exists.
  impl_->live = {};
  impl_->background = {};
}

}  // namespace judged
