#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/units.hpp"

namespace judged {

// Values within a budget of bytes; the least recently used go first. Thread-safe.
template <class Value>
class Lru {
 public:
  struct Statistics {
    std::size_t entries{};
    Bytes size{};
    std::size_t hits{};
    std::size_t misses{};
  };

  // Each value holds a descriptor, so their number is bounded too: by `max_entries`, or by a like share
  // of a low limit on descriptors.
  Lru(Bytes budget, std::size_t max_entries) : budget_{budget}, max_entries_{max_entries} {}

  std::optional<Value> find(const std::string& key) {
    const std::lock_guard lock{mutex_};
    const auto found = index_.find(key);
    ++lookups_;
    if (found == index_.end()) return std::nullopt;
    ++hits_;
    order_.splice(order_.begin(), order_, found->second);
    return found->second->value;
  }

  // For a value that only one may use at a time.
  std::optional<Value> take(const std::string& key) {
    const std::lock_guard lock{mutex_};
    const auto found = index_.find(key);
    ++lookups_;
    if (found == index_.end()) return std::nullopt;
    ++hits_;
    return remove(found->second);
  }

  void put(const std::string& key, Value value, Bytes size) {
    const std::lock_guard lock{mutex_};
    if (size > budget_ || budget_ == Bytes{} || index_.contains(key)) return;
    order_.push_front({key, std::move(value), size});
    index_[key] = order_.begin();
    size_.count += size.count;
    evict(budget_);
  }

  void shrink(Bytes size) {
    const std::lock_guard lock{mutex_};
    evict(size);
  }

  template <class Predicate>
  void erase_if(Predicate unwanted) {
    const std::lock_guard lock{mutex_};
    for (auto place = order_.begin(); place != order_.end();) {
      if (const Place current = place++; std::invoke(unwanted, current->value)) remove(current);
    }
  }

  Bytes budget() const { return budget_; }

  Statistics statistics() const {
    const std::lock_guard lock{mutex_};
    return {order_.size(), size_, hits_, lookups_ - hits_};
  }

 private:
  struct Item {
    std::string key;
    Value value;
    Bytes size;
  };
  using Place = typename std::list<Item>::iterator;

  Value remove(Place place) {
    Value value = std::move(place->value);
    size_.count -= place->size.count;
    index_.erase(place->key);
    order_.erase(place);
    return value;
  }

  void evict(Bytes size) {
    constexpr rlim_t ample = 16384;
    rlimit descriptors{ample, ample};
    ::getrlimit(RLIMIT_NOFILE, &descriptors);
    const std::size_t most = max_entries_ * std::min(descriptors.rlim_cur, ample) / ample;
    while (size_ > size || order_.size() > most) remove(std::prev(order_.end()));
  }

  Bytes budget_;
  std::size_t max_entries_;
  mutable std::mutex mutex_;
  std::list<Item> order_;
  std::unordered_map<std::string, Place> index_;
  Bytes size_{};
  std::size_t hits_{};
  std::size_t lookups_{};
};

}  // namespace judged
