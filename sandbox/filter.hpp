#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/isolation.hpp"

namespace judged::sandbox {

struct ArgumentTest {
  enum class Kind { equals, differs, below, above, has_none_of, has_any_of };
  unsigned index{};
  Kind kind{};
  std::uint64_t value{};
};

struct Decision {
  enum class Kind {
    allow,
    fail,
    answer,  // init decides, or gives a result in the kernel's place; see answered_calls.hpp
    end_run,
  };
  Kind kind{};
  int error{};  // with which it fails
};

struct CallRule {
  std::string call;
  Decision decision;
  std::optional<ArgumentTest> only_if;
  std::optional<ArgumentTest> and_if;  // of another argument
};

// Calls that this architecture or libseccomp does not know are left out, and so decided by `otherwise`.
// Any call of a foreign architecture ends the run.
std::vector<sock_filter> compile_filter(const std::vector<CallRule>& rules, Decision otherwise,
                                        const Means& means);

// For the keeper and the inits of programs with these rules: their own calls, and since a program inherits
// the filter, those that its rules may let through.
std::vector<sock_filter> compile_keeper_filter(const std::vector<CallRule>& rules, const Means& means);

std::string system_call_name(int number);

}  // namespace judged::sandbox
