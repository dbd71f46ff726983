#pragma once

#include "judged/bank/bank.hpp"
#include "judged/engine/compiler.hpp"

namespace judged {

// The problems and languages that a request may name. Thread-safe.
class Catalog {
 public:
  enum class Asker { model, admin_or_job };

  Catalog(const BankPaths& paths, const Languages& languages, const Compiler& compiler)
      : paths_{paths},
        languages_{languages},
        compiler_{compiler},
        bank_{std::make_shared<Bank>(paths, languages)} {}

  const Languages& languages() const { return languages_; }
  std::shared_ptr<const Bank> bank() const;
  // Work that has begun keeps the problem it began with. If this throws, the old bank stays.
  std::shared_ptr<const Bank> reload_bank();

  // These throw a Refusal that says what is valid. An admin may also be told what is wrong with the bank.
  std::shared_ptr<const Problem> problem(const std::string& id) const;
  std::shared_ptr<const Problem> problem_for_admin(const std::string& id) const;
  const Language& language(const Problem& problem, const std::string& name, Asker asker = Asker::model) const;

 private:
  const BankPaths& paths_;
  const Languages& languages_;
  const Compiler& compiler_;
  std::mutex reload_mutex_;
  mutable std::mutex bank_mutex_;
  std::shared_ptr<const Bank> bank_;
};

}  // namespace judged
