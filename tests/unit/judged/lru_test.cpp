#include "judged/engine/lru.hpp"

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "tests/unit/catch.hpp"

using judged::Bytes;
using judged::Lru;

TEST_CASE("the least recently used value goes first") {
  const auto [budget, max_entries] = GENERATE(table<Bytes, std::size_t>({{{20}, 100}, {{1000}, 2}}));
  Lru<int> cache{budget, max_entries};
  cache.put("a", 1, {10});
  cache.put("b", 2, {10});
  CHECK(cache.find("a") == 1);
  cache.put("c", 3, {10});
  CHECK_FALSE(cache.find("b"));
  CHECK(cache.find("a") == 1);
  CHECK(cache.find("c") == 3);
  CHECK(cache.statistics().size == Bytes{20});
  CHECK(cache.statistics().hits == 3);
}

TEST_CASE("a value that is too large or already cached displaces nothing") {
  Lru<int> cache{{10}, 100};
  cache.put("a", 1, {10});
  cache.put("b", 2, {11});
  cache.put("a", 3, {5});
  CHECK(cache.find("a") == 1);
  CHECK(cache.statistics().entries == 1);
  CHECK(cache.statistics().size == Bytes{10});
}

TEST_CASE("a cache with no budget keeps nothing") {
  Lru<int> cache{{}, 100};
  cache.put("a", 1, {});
  CHECK_FALSE(cache.find("a"));
}

TEST_CASE("shrinking a cache frees old values and keeps the budget") {
  Lru<std::shared_ptr<int>> cache{{30}, 100};
  const auto old = std::make_shared<int>();
  cache.put("old", old, {10});
  cache.put("new", nullptr, {10});
  cache.shrink({10});
  CHECK(old.use_count() == 1);
  cache.put("newer", nullptr, {20});
  CHECK(cache.statistics().entries == 2);
}

TEST_CASE("a value that is taken has one holder at a time") {
  Lru<std::unique_ptr<int>> cache{{10}, 100};
  cache.put("count", std::make_unique<int>(), {10});
  std::atomic<int> takes;
  const auto count_up = [&] {
    for (int round = 0; round < 5000; ++round) {
      auto count = cache.take("count");
      if (!count) continue;
      ++**count;
      ++takes;
      cache.put("count", std::move(*count), {10});
    }
  };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread{count_up};
  threads.clear();
  const auto count = cache.take("count").value_or(nullptr);
  REQUIRE(count);
  CHECK(*count == takes);
  CHECK(cache.statistics().size == Bytes{});
}
