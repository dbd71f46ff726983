#pragma once

#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace judged {

// Works on what `next()` gives, until that is null or empty, and hands the results to `take` in the same
// order. Each thread works with a function of its own from `make_worker()`; only one at a time calls `next`
// or `take`. After a failure it begins nothing new, hands on all that came before it, and throws the first
// one.
void work_in_order(std::size_t thread_count, auto next, auto make_worker, auto take) {
  constexpr std::size_t max_ahead = 4096;  // bounds the memory of results that wait behind a slow one
  std::mutex mutex;
  std::condition_variable progress;
  std::size_t begun = 0;
  std::size_t taken = 0;
  using Item = std::remove_reference_t<decltype(*next())>;
  std::map<std::size_t, decltype(make_worker()(std::declval<Item>()))> finished;
  std::exception_ptr failure;
  const auto serve = [&] {
    std::unique_lock lock{mutex, std::defer_lock};
    try {
      auto worker = make_worker();
      for (lock.lock();; progress.notify_all()) {
        progress.wait(lock, [&] { return failure || begun - taken < max_ahead; });
        auto item = failure ? decltype(next()){} : next();
        if (!item) return;
        const std::size_t number = begun++;
        lock.unlock();
        auto result = worker(std::move(*item));
        lock.lock();
        finished.emplace(number, std::move(result));
        for (; finished.contains(taken); ++taken) take(std::move(finished.extract(taken).mapped()));
      }
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure) failure = std::current_exception();
      progress.notify_all();
    }
  };
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) thread = std::jthread{serve};
  threads.clear();
  if (failure) std::rethrow_exception(failure);
}

// A `next` that gives the items of a list.
template <class Item>
auto each_of(const std::vector<Item>& items) {
  return [&items, at = items.begin()]() mutable { return at == items.end() ? nullptr : &*at++; };
}

// For work that gives no result.
template <class Item>
void work_each(std::size_t thread_count, const std::vector<Item>& items, const auto& work) {
  const auto worker = [&](const Item& item) {
    work(item);
    return true;
  };
  work_in_order(
      thread_count, each_of(items), [&] { return worker; }, [](bool) {});
}

}  // namespace judged
