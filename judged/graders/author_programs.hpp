#pragma once

#include "judged/bank/problem.hpp"
#include "judged/engine/executor.hpp"
#include "judged/engine/lru.hpp"

namespace judged {

// Problems' own programs, each compiled once for as long as its files stay the same. Thread-safe.
class AuthorPrograms {
 public:
  explicit AuthorPrograms(const Executor& executor) : executor_{executor} {}

  // Throws if it does not compile.
  std::shared_ptr<const Program> get(const AuthorProgram& author, int core);

  Lru<Compilation>& compiled() { return compiled_; }

 private:
  Compilation build(const AuthorProgram& author, const ToolchainPointer& toolchain, int core) const;

  const Executor& executor_;
  Lru<Compilation> compiled_{mebibytes(512), 256};
  std::array<std::mutex, 64> building_;  // by key, so that parallel submissions share one compile
};

}  // namespace judged
