#include "judged/service/core.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "judged/engine/toolchain_watch.hpp"
#include "protocol/refusal.hpp"

namespace judged {
using protocol::Refusal;

Core::Core(const Config& configuration, sandbox::Pool& pool, Languages loaded)
    : config{configuration},
      languages{std::move(loaded)},
      ledger{config.ledger_file()},
      log{config.runs_dir, ledger},
      bank_{std::make_shared<Bank>(config.bank, languages)},
      executor{pool, config.compile} {
  start_languages(languages, executor);
  engine.rest();
}

std::shared_ptr<const Bank> Core::bank() const {
  const std::lock_guard lock{bank_mutex_};
  return bank_;
}

std::shared_ptr<const Bank> Core::reload_bank() {
  const std::lock_guard one_reload{reload_mutex_};
  try {
    // Requests wait neither for the new one to be read nor for the old one to be freed.
    std::shared_ptr<const Bank> other = std::make_shared<Bank>(config.bank, languages);
    const std::lock_guard lock{bank_mutex_};
    bank_.swap(other);
    return bank_;
  } catch (const BadValue& error) {
    throw Refusal{"bad_request",
                  std::string{"The bank was not reloaded, and the old one still serves: "} + error.what()};
  }
}

std::shared_ptr<const Problem> Core::problem(const std::string& id) const {
  const auto found = bank()->find(id);
  if (!found)
    throw Refusal{"not_found", "Unknown problem " + in_quotes(id) + ". list_problems gives the valid ids."};
  if (found->problem) return found->problem;
  throw Refusal{
      "not_found",
      "The problem " + in_quotes(id) +
          " is broken in the bank; judged's log tells its operator why. list_problems gives the others."};
}

const Language& Core::language(const Problem& problem, const std::string& name) const {
  const auto allowed = std::ranges::find(problem.languages, lower_case(trim(name)));
  if (allowed == problem.languages.end()) {
    throw Refusal{"bad_request",
                  fmt::format("The language {} is not valid for {}. Set lang to one of: {}.", in_quotes(name),
                              problem.id, join(problem.languages)),
                  protocol::language_reason};
  }
  const Language& language = languages.at(*allowed);
  if (!compiler.options_failed(language, language.options_for(problem.compiler_options))) return language;
  throw Refusal{"not_found",
                fmt::format("The compiler_options of {} do not work for {}; judged's log tells its "
                            "operator why. No attempt was used. Use another language or problem.",
                            problem.id, *allowed)};
}

Core::Ticket Core::enter_queue(const Peer& peer, std::size_t bytes) {
  const int places = 1 + static_cast<int>(bytes >> 20U);
  Ticket share = shares.enter_queue(peer, places);
  const int ahead = queued_.fetch_add(places);
  Ticket ticket{nullptr, [this, places, share = std::move(share)](void*) mutable {
                  queued_ -= places;
                  share.reset();
                }};
  if (ahead >= config.max_queue)
    throw Refusal{"busy",
                  "judged is busy: its queue is full. No attempt was used. Wait a little and try again."};
  return ticket;
}

}  // namespace judged
