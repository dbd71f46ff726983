#include "judged/graders/matches/protocol.hpp"

namespace judged {
namespace {

constexpr std::size_t max_response_depth = 16;
constexpr std::size_t max_response_values = 2000;

struct Extent {
  std::size_t depth{};
  std::size_t values{};
};

Extent extent_of(const Json& whole) {
  Extent extent{.values = 1};
  for (std::vector level{&whole}; whole.is_structured() && !level.empty(); ++extent.depth) {
    for (const Json* container : std::exchange(level, {})) {
      extent.values += container->size();
      for (const Json& item : *container) {
        if (item.is_structured()) level.push_back(&item);
      }
    }
  }
  return extent;
}

}  // namespace

std::string History::as_input(const Seat& seat) const {
  return "{\"requests\":" + to_text(requests) + ",\"responses\":" + to_text(responses) + "," +
         to_text({{"data", data},
                  {"globaldata", new_globaldata.value_or(seat.globaldata)},
                  {"time_limit", tidy_number(to_seconds(seat.limits.cpu))},
                  {"memory_limit", seat.limits.memory.count >> 20U}})
             .substr(1);
}

Json json_or_null(std::string_view text) {
  try {
    return parse_json(text, max_request_values);
  } catch (const BadJson&) {
    return nullptr;
  }
}

std::size_t weight_of(const Json& value) { return to_text(value).size() + 16 * extent_of(value).values; }

bool is_modest(const Json& response) {
  if (response.is_string() && response.get_ref<const std::string&>().size() > max_response_bytes)
    return false;
  const Extent extent = extent_of(response);
  return extent.depth <= max_response_depth && extent.values <= max_response_values &&
         to_text(response).size() <= max_response_bytes;
}

std::size_t find_marker(std::string_view output, std::size_t from) {
  std::size_t found = output.find(keep_running_marker, from);
  while (found != std::string_view::npos && found > 0 && output[found - 1] != '\n')
    found = output.find(keep_running_marker, found + 1);
  return found;
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

Words first_lines(std::string_view text, std::size_t count) {
  Words lines;
  while (lines.size() < count && !text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.emplace_back(head(line, max_response_bytes + 4));
  }
  return lines;
}

}  // namespace judged
