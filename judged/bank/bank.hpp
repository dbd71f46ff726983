#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

#include "judged/bank/problem.hpp"
#include "judged/engine/lru.hpp"

namespace judged {

struct FoundProblem {
  std::shared_ptr<const Problem> problem;  // null if it is broken
  std::string fault;
};

// What a problem's owner should hear.
struct ProblemCheck {
  std::string id;
  std::string fault;  // empty if it works
  Words warnings;
};

// In the natural order of their ids: p2 before p10.
struct BankContents {
  std::vector<const ProblemCheck*> all;
  std::vector<const ProblemCheck*> working;  // at their check, so that an offset keeps its meaning
};

// One reading of the problem bank. Each problem's files are checked when it is first asked for, so that a
// large bank does not delay the start. Of a large bank only the problems in use stay loaded. Thread-safe.
class Bank {
 public:
  // Throws if problems.json cannot be read.
  Bank(BankPaths paths, const Languages& languages);

  // Nothing if there is no such id.
  std::optional<FoundProblem> find(const std::string& id) const;
  // Takes long, unless is_surveyed().
  const BankContents& contents() const;
  // Without those that were found broken since their check. Takes as long as contents().
  std::size_t working_count() const;
  // Checks every problem, which logs what is wrong with each.
  void survey(const std::stop_token& stop) const;
  bool is_surveyed() const { return surveyed_; }

 private:
  struct NaturalOrder {
    bool operator()(const std::string& a, const std::string& b) const;
  };
  struct KnownProblem {
    std::string definition;  // JSON text, which is far smaller than its tree
    std::once_flag checked;
    ProblemCheck check;
    std::size_t test_count{};
    std::atomic<bool> broke_later{};
  };
  const ProblemCheck& check(KnownProblem& known) const;
  FoundProblem load(const KnownProblem& known, ProblemNotes& notes) const;

  static constexpr Bytes loaded_budget = mebibytes(32);

  BankPaths paths_;
  const Languages& languages_;
  mutable std::map<std::string, KnownProblem, NaturalOrder> problems_;
  mutable Lru<std::shared_ptr<const Problem>> loaded_{loaded_budget, UINT32_MAX};
  mutable std::once_flag listed_;
  mutable BankContents contents_;
  mutable std::atomic<bool> surveyed_{};
};

}  // namespace judged
