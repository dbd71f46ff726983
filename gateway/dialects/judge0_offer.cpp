#include "gateway/dialects/judge0_offer.hpp"

#include <algorithm>

#include "base/number.hpp"

namespace judged::gateway::judge0 {
namespace {

Numbers greatest_numbers(const Maxima& maxima) {
  const double seconds = to_seconds(maxima.run_time);
  const auto memory = static_cast<double>(to_kibibytes(maxima.memory));
  return {.cpu_time_limit = seconds,
          .cpu_extra_time = seconds,
          .wall_time_limit = seconds,
          .memory_limit = memory,
          .stack_limit = memory,
          .max_processes_and_or_threads = 120,
          .max_file_size = static_cast<double>(to_kibibytes(maxima.output)),
          .number_of_runs = 20};
}

void add_languages(Offer& offer, const Runtime& runtime, const ApiListing& listing) {
  Language language{
      .name = (listing.title.empty() ? runtime.id : listing.title) + " (" + runtime.version + ")",
      .source_file = listing.source_name.empty() ? runtime.source_name : listing.source_name,
      .runtime = runtime.id};
  if (runtime.takes_options) language.options = listing.options.value_or(runtime.default_options);
  for (const std::string& id : listing.names) {
    language.id = parse_number<int>(id).value_or(0);
    if (language.id == multi_file_program) language.name = listing.title;
    if (language.id > 0 && offer.find(language.id) == nullptr)
      offer.languages.push_back({language, &runtime});
  }
}

}  // namespace

const Edition& edition_of(const ApiCall& call) {
  return "/" + split(call.exchange.request.path(), "/").at(0) == extra_edition.prefix ? extra_edition
                                                                                      : plain_edition;
}

const OfferedLanguage* Offer::find(double id) const {
  const auto found =
      std::ranges::find_if(languages, [&](const auto& each) { return each.language.id == id; });
  return found == languages.end() ? nullptr : &*found;
}

Offer offer_for(const ApiCall& call, const std::vector<Runtime>& runtimes) {
  Offer offer{.greatest = greatest_numbers(call.services.maxima)};
  for (const NumberAttribute& each : number_attributes) {
    const double wanted = std::max<double>(call.default_of(each.name), each.least);
    offer.defaults.*each.member =
        std::min(each.kind == NumberAttribute::Kind::seconds ? wanted : std::trunc(wanted),
                 offer.greatest.*each.member);
  }
  const std::string api = edition_of(call).api;
  for (const Runtime& runtime : runtimes) {
    if (const auto listed = runtime.apis.find(api); listed != runtime.apis.end())
      add_languages(offer, runtime, listed->second);
  }
  std::ranges::stable_sort(
      offer.languages, {}, [](const auto& each) -> auto& { return each.language.name; });
  return offer;
}

}  // namespace judged::gateway::judge0
