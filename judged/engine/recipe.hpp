#pragma once

#include "judged/languages/language.hpp"
#include "model/source.hpp"

namespace judged {

// One program that a job needs, and how to compile it.
struct Recipe {
  // Which says what it means if it does not compile.
  enum class Role {
    solution,  // the job's verdict is CE
    author,    // the job fails, and the problem's author is to blame
    player,    // the grader decides
  };
  // For a language that runs its sources as they are.
  enum class SyntaxCheck {
    first,
    unless_it_runs,  // afterwards, if no test ran to a clean end; for most sources that saves a sandbox
    never,
  };

  const Language* language{};
  Source source;
  Words further_sources;       // those of its files that are linked with it
  bool options_are_its_own{};  // and not a problem's, which must pass a self-test before a source is blamed
  Role role{};
  Bytes run_memory{};  // its limit, all of which its initialised data may fill
  std::string host;    // one of the language's, which must work
  SyntaxCheck syntax_check{};
  bool shares_its_file{};  // with like jobs; only where the caller sees all that the program can read
  std::string name;        // for messages, such as "the problem's check.cpp"

  // Its code without a problem's grader, or with the public one. If this one has secrets, only that one's
  // compiler may speak.
  std::shared_ptr<const Recipe> stand_in;
  bool has_secrets{};

  Words options() const { return language->options_for(source.options); }
};

}  // namespace judged
