#pragma once

#include <condition_variable>
#include <thread>

#include "judged/engine/executor.hpp"
#include "judged/engine/lru.hpp"

namespace judged {

// Precompiled headers, by toolchain, options and block of includes. They are built in the background, from
// header names that the runtime lists, so they hold nothing that a submitter wrote. Their files have no
// name and go with the daemon.
class HeaderCache {
 public:
  struct Header {
    Fd compiled;
  };

  HeaderCache(const Executor& executor, std::filesystem::path folder, Bytes budget);

  // The header for the longest start of the source's includes that has one, or null. Asks for the whole
  // block.
  std::shared_ptr<const Header> find(const Build& build);

  const Lru<std::shared_ptr<const Header>>& headers() const { return headers_; }

 private:
  struct Wish {
    const Language* language{};
    std::weak_ptr<const Toolchain> toolchain;
    Words options;
    std::string text;
    int demand{};
    bool failed{};
  };

  void work(const std::stop_token& stop);
  std::map<std::string, Wish>::iterator most_wanted();
  void build(const std::string& key, const Wish& wish);

  const Executor& executor_;
  std::filesystem::path folder_;
  Lru<std::shared_ptr<const Header>> headers_;
  std::mutex mutex_;
  std::condition_variable_any wished_;
  std::map<std::string, Wish> wishes_;
  std::jthread builder_;
};

}  // namespace judged
