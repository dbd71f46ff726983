#include "judgectl/import/completion.hpp"

#include <fmt/core.h>

#include <cmath>

#include "judgectl/import/examples.hpp"
#include "packages/encoding.hpp"
#include "packages/formats/programs.hpp"
#include "packages/interruption.hpp"
#include "packages/labels.hpp"
#include "packages/upload.hpp"

namespace judged::ctl {
namespace {

constexpr double longest_time_limit = 3600;
constexpr double time_limit_for_measuring = 60;

// Nothing if no accepted solution can be judged.
std::optional<double> derived_time_limit(packages::Draft& draft, const std::string& socket) {
  const Json entry = with_time_limit(draft.entry, time_limit_for_measuring);
  packages::StoppableClient client{socket};
  packages::upload(client, draft);
  std::optional<double> slowest;
  std::size_t skipped = 0;
  for (const packages::ExampleSolution& solution : draft.solutions) {
    if (!solution.sets_time_limit) continue;
    const ExampleResult result =
        judge_example(client, entry, draft.id, solution, Thoroughness::first_failure);
    if (!result.skip_reason.empty()) {
      ++skipped;
    } else if (!result.mismatch.empty()) {
      draft.notes.push_back(solution.file + " does not count towards the time limit, as " + result.mismatch +
                            ".");
    } else {
      slowest = std::max(slowest.value_or(0), result.slowest);
    }
  }
  if (!slowest) return std::nullopt;
  const packages::TimeRule& rule = draft.time_rule;
  const double steps = std::max(1.0, std::ceil(*slowest * rule.multiplier / rule.resolution - 1e-9));
  const double seconds = std::round(steps * rule.resolution * 1000) / 1000;
  draft.notes.push_back(
      fmt::format("Its time limit of {:g} s is derived: the slowest accepted run took {:.2f} s, and the "
                  "multiplier is {:g}.{}",
                  seconds, *slowest, rule.multiplier,
                  skipped == 0 ? "" : fmt::format(" Accepted solutions that were skipped: {}.", skipped)));
  return seconds;
}

double missing_time_limit(packages::Draft& draft, const Arguments& arguments) {
  std::string obstacle;
  if (std::ranges::any_of(draft.solutions, &packages::ExampleSolution::sets_time_limit)) {
    try {
      if (const auto seconds = derived_time_limit(draft, arguments.socket())) return *seconds;
      obstacle = " No accepted solution passes here, so none can be derived.";
    } catch (const protocol::Unreachable&) {
      packages::check_for_stop();
      obstacle = " A running judged would derive it from the accepted solutions.";
    } catch (const Refusal& refusal) {
      if (refusal.code() != "forbidden") throw;
      obstacle = " For an admin, judged would derive it from the accepted solutions.";
    }
  }
  draft.notes.push_back(
      fmt::format("It states no time limit, so {:g} s is assumed.{} --time-limit sets another.",
                  draft.time_rule.fallback, obstacle));
  return draft.time_rule.fallback;
}

void check_limits_fit_a_bank(const Json& limits) {
  const double seconds = limits.value("time_limit_cpu", 1.0);
  const double kilobytes = limits.value("memory_limit_kb", 1024.0);
  if (seconds < 0.01 || seconds > longest_time_limit)
    packages::bad_package(
        fmt::format("Its time limit comes to {:g} s. Check the unit; it must be 0.01 to 3600 s.", seconds));
  if (kilobytes < 1024 || kilobytes > 1e9)
    packages::bad_package(fmt::format(
        "Its memory limit comes to {:g} KB. Check the unit; it must be 1 MB to 1 TB.", kilobytes));
}

}  // namespace

std::vector<Parameter> with_package_parameters(std::vector<Parameter> own) {
  own.insert(own.begin(),
             {"PATH", "", "A package or a contest, as a folder or an archive", Occurs::at_least_once});
  own.push_back(
      {"--time-limit", "SECONDS", "For packages that state none (default: derive it through judged)"});
  own.push_back({"--testlib", "FILE", "testlib.h, for packages that use it and lack it"});
  own.push_back({"--max-mb", "N", "Refuse to unpack or write more (default: 4096)"});
  return own;
}

Json with_time_limit(Json entry, double seconds) {
  // Each exchange with an interactor takes wall time that is not the program's fault.
  const auto set_wall = [interactive = entry.contains("interactor")](Json& limits) {
    if (interactive && limits.contains("time_limit_cpu"))
      limits["time_limit_wall"] = 4 * limits.at("time_limit_cpu").get<double>() + 5;
  };
  entry["time_limit_cpu"] = std::min(seconds, longest_time_limit);
  set_wall(entry);
  if (entry.contains("overrides")) std::ranges::for_each(entry["overrides"], set_wall);
  return entry;
}

void read_package(const FoundPackage& found, const Arguments& arguments,
                  const std::function<void(packages::Draft&, const packages::Workshop&)>& take) {
  packages::Workshop workshop{arguments.socket(), arguments.find("--testlib"),
                              arguments.max_unpacked_bytes()};
  packages::Package package = found.package;
  package.workshop = &workshop;
  found.format.read(package, [&](packages::Draft draft) {
    packages::check_for_stop();
    for (std::size_t index = draft.test_names.size(); index < draft.tests.size(); ++index) {
      const auto* file = std::get_if<std::filesystem::path>(&draft.tests[index].input);
      draft.test_names.push_back(file != nullptr ? file->lexically_relative(canonical(package.path)).string()
                                                 : std::to_string(index + 1));
    }
    std::ranges::for_each(draft.solutions, packages::read_expected_results);
    if (draft.generated_tests > 0)
      draft.notes.push_back(
          fmt::format("Its own programs generated {} here.", counted(draft.generated_tests, "test")));
    take(draft, workshop);
  });
}

void complete(packages::Draft& draft, const Arguments& arguments) {
  packages::convert_tests(draft);
  packages::supply_testlib(draft, arguments.find("--testlib"));
  check_limits_fit_a_bank(draft.entry);
  for (const Json& limits : draft.entry.value("overrides", Json::array())) check_limits_fit_a_bank(limits);
  auto seconds = arguments.number("--time-limit", Digits::decimal, 0.01, longest_time_limit);
  if (draft.entry.contains("time_limit_cpu")) {
    const double stated = draft.entry.at("time_limit_cpu");
    if (seconds && *seconds != stated)
      draft.notes.push_back(fmt::format("It keeps its own time limit of {:g} s.", stated));
    seconds = stated;
  }
  const double limit = seconds ? *seconds : missing_time_limit(draft, arguments);
  draft.entry = with_time_limit(std::move(draft.entry), limit);
}

}  // namespace judged::ctl
