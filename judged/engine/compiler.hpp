#pragma once

#include "judged/engine/header_cache.hpp"
#include "judged/engine/proof.hpp"
#include "judged/engine/recipe.hpp"
#include "judged/engine/toolchain_watch.hpp"

namespace judged {

// A problem's own program does not compile, or its compiler options do not work.
struct AuthorsFault : std::runtime_error {
  explicit AuthorsFault(const std::string& message, std::string output = "")
      : std::runtime_error{message}, compile_output{std::move(output)} {}
  std::string compile_output;
};

// Compiles by the quickest way that gives the plain compiler's result. Thread-safe.
class Compiler {
 public:
  Compiler(const Executor& executor, const Config& config);

  // Equal for recipes that one toolchain compiles alike.
  static std::string key_of(const Recipe& recipe);
  // Throws an AuthorsFault, or anything else if a failure may be the toolchain's.
  Compilation compile(const Recipe& recipe, const std::string& key, int core);

  // Whether their self-test has run and failed.
  bool options_failed(const Language& language, const Words& options) const;

  // Keeps only the programs that may soon be wanted again.
  void rest();

  const Lru<Compilation>& programs() const { return programs_; }
  const HeaderCache& header_cache() const { return headers_; }

 private:
  Compilation compile_or_recall(const Recipe& recipe, const std::string& key, int core);
  ToolchainPointer proven_toolchain(const Recipe& recipe, int core);
  Compilation compile_anew(const Recipe& recipe, const ToolchainPointer& toolchain, int core);
  Compilation compile_with_shortcuts(const Build& build);

  const Executor& executor_;
  EarlyLooks early_looks_;
  Proofs proofs_;
  Lru<Compilation> programs_;
  // Apart, so that no config and no flood of sources has a checker compiled for each submission.
  Lru<Compilation> authors_programs_{mebibytes(512), 256};
  std::string header_name_;
  HeaderCache headers_;
};

}  // namespace judged
