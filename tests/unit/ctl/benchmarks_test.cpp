#include <cmath>
#include <optional>

#include "base/in_order.hpp"
#include "judgectl/benchmarks/docstring_examples.hpp"
#include "report/pass_at_k.hpp"
#include "tests/unit/catch.hpp"

using namespace judged::ctl;
using judged::report::pass_at_k;

TEST_CASE("pass@k is the unbiased estimate") {
  CHECK(std::abs(pass_at_k({10, 3}, 1) - 0.3) < 1e-12);
  CHECK(std::abs(pass_at_k({10, 3}, 5) - 11.0 / 12) < 1e-12);
  CHECK(std::abs(pass_at_k({100'000, 1}, 1000) - 0.01) < 1e-9);
  CHECK(pass_at_k({10, 3}, 8) == 1);
  CHECK(pass_at_k({10, 0}, 10) == 0);
}

TEST_CASE("only examples that are written as code become asserts") {
  const std::string prompt = R"py(def f(x):
    """
    >>> f([1, (2.5, -3)])
    {'a)': None}
    * f("x") ➞ True  # because
    >>> f(2) == 3
    f(1) => true
    f(x) = 1
    f(1) = 1 + 2
    f(007) -> 1
    >>> g(1)
    2
    """
)py";
  CHECK(docstring_examples(prompt, "f") ==
        std::vector<std::string>{"assert f([1, (2.5, -3)]) == {'a)': None}", "assert f(\"x\") == True",
                                 "assert f(2) == 3"});
}

TEST_CASE("results are handed on in order, up to the first job that fails") {
  int begun = 0;
  int taken = 0;
  bool ordered = true;
  const auto next = [&] { return std::optional{begun++}; };
  const auto take = [&](int result) { ordered = ordered && result == taken++; };
  const auto worker = [](int job) {
    if (job == 0) std::this_thread::sleep_for(std::chrono::milliseconds{50});
    return job == 10'000 ? throw std::runtime_error{"failed"} : job;
  };
  CHECK_THROWS_AS(judged::work_in_order(
                      3, next, [&] { return worker; }, take),
                  std::runtime_error);
  CHECK(ordered);
  CHECK(taken == 10'000);
}
