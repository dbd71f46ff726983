#include "judged/service/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/refusal.hpp"

namespace judged {
using protocol::Refusal;

std::shared_ptr<const Bank> Catalog::bank() const {
  const std::lock_guard lock{bank_mutex_};
  return bank_;
}

std::shared_ptr<const Bank> Catalog::reload_bank() {
  const std::lock_guard one_reload{reload_mutex_};
  try {
    // Requests wait neither for the new one to be read nor for the old one to be freed.
    std::shared_ptr<const Bank> other = std::make_shared<Bank>(paths_, languages_);
    const std::lock_guard lock{bank_mutex_};
    bank_.swap(other);
    return bank_;
  } catch (const BadValue& error) {
    throw Refusal{"bad_request",
                  std::string{"The bank was not reloaded, and the old one still serves: "} + error.what()};
  }
}

std::shared_ptr<const Problem> Catalog::problem(const std::string& id) const {
  const auto found = bank()->find(id);
  if (!found)
    throw Refusal{"not_found", "Unknown problem " + in_quotes(id) + ". list_problems gives the valid ids."};
  if (found->problem) return found->problem;
  throw Refusal{
      "not_found",
      "The problem " + in_quotes(id) +
          " is broken in the bank; judged's log tells its operator why. list_problems gives the others."};
}

std::shared_ptr<const Problem> Catalog::problem_for_admin(const std::string& id) const {
  const auto found = bank()->find(id);
  if (!found) {
    throw Refusal{"not_found", "The bank has no problem " + in_quotes(id) + ". Check " +
                                   paths_.problems_file.string() + ", then run `judgectl reload`."};
  }
  if (!found->problem)
    throw Refusal{"broken_problem", "The problem " + in_quotes(id) + " is broken: " + found->fault};
  return found->problem;
}

const Language& Catalog::language(const Problem& problem, const std::string& name, Asker asker) const {
  const Words& allowed = asker == Asker::model ? problem.languages : problem.usable_languages;
  const Language* found = language_named(languages_, name);
  if (found == nullptr || std::ranges::count(allowed, found->id) == 0) {
    throw Refusal{"bad_request",
                  fmt::format("The language {} is not valid for {}. Set lang to one of: {}.", in_quotes(name),
                              problem.id, join(allowed)),
                  protocol::language_reason};
  }
  const Language& language = *found;
  if (!compiler_.options_failed(language, language.options_for(problem.options_of(language))))
    return language;
  throw Refusal{"not_found",
                fmt::format("The compiler_options of {} do not work for {}; judged's log tells its "
                            "operator why. No attempt was used. Use another language or problem.",
                            problem.id, language.id)};
}

}  // namespace judged
