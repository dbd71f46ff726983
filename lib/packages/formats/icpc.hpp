#pragma once

#include "packages/draft.hpp"
#include "packages/formats/settings.hpp"

// The parts of the ICPC/Kattis format's reader.
namespace judged::packages {

// A test, or a folder of tests and folders.
struct IcpcNode {
  std::string name;  // below data/ and without an extension, such as "secret/small/01"
  Fields own;        // from its own YAML file
  Fields inherited;  // those, over the ones of the folders above
  bool has_own_file{};
  std::optional<TestFiles> files;  // a test has them
  std::size_t number{};            // a test's, once it is in the draft
  std::vector<IcpcNode> children;  // none of them an empty folder

  // The tests in it, in the order of judging.
  std::vector<const IcpcNode*> tests() const;
};

// The folder data/, with `sample` and `secret` in it. What is left out of it goes into `notes`.
IcpcNode read_icpc_data(const Package& package, SettingsFiles& files, bool interactive, Words& notes);
// The built-in checker that does what the default validator does under these flags.
Json icpc_comparison(const Words& flags);

// Writes the groups of a scoring problem. `validator_scores` if a validator may write score.txt.
void set_icpc_scoring(Draft& draft, const Package& package, const IcpcNode& data, bool legacy,
                      bool validator_scores);
// Writes the one group of a problem that is not scored.
void set_icpc_pass_fail(Draft& draft, const IcpcNode& data);
// Whether samples bear on neither the verdict nor the score.
bool icpc_ignores_samples(const IcpcNode& data);

// `rules` are those of submissions.yaml.
void add_icpc_solutions(Draft& draft, const Package& package, const Fields& rules, const IcpcNode& data,
                        bool legacy);

// The languages that it allows, its include/, and the time factors of DOMjudge's languages.json.
void set_icpc_languages(Draft& draft, const Package& package, const Fields& problem);

void add_icpc_validators(Draft& draft, const Package& package, const IcpcNode& data);

// `data` has the folder data/: it is the package, or what was generated for it.
void set_icpc_statement(Draft& draft, const Package& package, const Package& data);

}  // namespace judged::packages
