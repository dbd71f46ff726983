#include "base/json.hpp"

#include <cmath>

#include <vector>

#include "base/json_syntax.hpp"
#include "base/raw_json.hpp"
#include "base/text.hpp"

#ifndef JUDGED_LARGE_UNITS
template class nlohmann::basic_json<>;
#endif

namespace judged {
namespace {

enum class RepeatedKey { wins, is_refused };

class TreeBuilder final : public JsonListener {
 public:
  TreeBuilder(Json& root, RepeatedKey repeated) : place_{&root}, repeated_{repeated} {}

  void open(char bracket) override { open_.push_back(&add(bracket == '{' ? Json::object() : Json::array())); }
  void close() override { open_.pop_back(); }
  void scalar(std::string_view written) override { add(json_scalar(written)); }

  void key(std::string_view quoted) override {
    const auto [member, is_new] =
        open_.back()->get_ref<Json::object_t&>().try_emplace(raw_json::unquoted(quoted));
    if (!is_new && repeated_ == RepeatedKey::is_refused && !member->first.starts_with('_'))
      throw BadJson{"the key " + in_quotes(member->first) + " stands twice; keep one"};
    place_ = &member->second;
  }

 private:
  Json& add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) return open_.back()->emplace_back(std::move(value));
    return *place_ = std::move(value);
  }

  Json* place_;  // of the next value, unless that is an array's
  RepeatedKey repeated_;
  std::vector<Json*> open_;
};

// Nothing is built until all of the text has passed.
Json parse_checked(std::string_view text, JsonLimits limits, RepeatedKey repeated) {
  check_json(text, limits);
  Json root;
  TreeBuilder builder{root, repeated};
  scan_json(text, limits, builder);
  return root;
}

}  // namespace

Json parse_json(std::string_view text, std::size_t max_values) {
  return parse_checked(text, {.values = max_values}, RepeatedKey::wins);
}

Json parse_document(std::string_view text) { return parse_checked(text, {}, RepeatedKey::is_refused); }

Json tidy_number(double value) {
  value = std::round(value * 1e6) / 1e6;
  return value == std::floor(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

std::string to_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace judged
