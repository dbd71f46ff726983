#pragma once

#include "judged/engine/header_cache.hpp"

namespace judged {

// Compiles by the quickest way that gives the plain compiler's result. Thread-safe.
class Compiler {
 public:
  Compiler(const Executor& executor, const Config& config);

  // Throws if a failure may be the toolchain's.
  Compilation compile(const Build& build);

  Lru<Compilation>& programs() { return programs_; }
  const HeaderCache& header_cache() const { return headers_; }

 private:
  Compilation compile_anew(const Build& build);

  const Executor& executor_;
  Lru<Compilation> programs_;
  std::string header_name_;
  HeaderCache headers_;
};

}  // namespace judged
