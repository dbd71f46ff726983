#include "report/report.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/json_sections.hpp"

namespace judged::report {
namespace {

constexpr std::size_t short_name_bytes = 96;

// Fills the sections with as many of their first rows as fit.
class Digest {
 public:
  Digest(const Report& report, std::size_t max_bytes, std::size_t max_name_bytes)
      : sections_{json_sections(report)},
        max_name_bytes_{max_name_bytes},
        json_({{"totals", json_totals(report)},
               {"truncated", false},
               {"names_shortened", false},
               {"omitted_rows", Json::object()}}) {
    for (const JsonSection& section : sections_) json_[section.name] = Json::array();
    // Measured with every row omitted, when the flags take the most room.
    count_omitted_rows();
    room_ = max_bytes - std::min(max_bytes, to_text(json_).size());
  }

  Json fill() && {
    // The summary by model is what most readers came for, so it has the first claim on half of the room.
    const std::size_t kept_for_others = room_ / 2;
    while (add_row(sections_.front(), room_ - kept_for_others)) {
    }
    for (auto open = sections_; !open.empty();) {
      std::erase_if(open, [&](const JsonSection& section) { return !add_row(section, room_); });
    }
    count_omitted_rows();
    json_["truncated"] = !json_["omitted_rows"].empty() || json_["names_shortened"].get<bool>();
    return std::move(json_);
  }

 private:
  bool add_row(const JsonSection& section, std::size_t max_bytes) {
    Json& rows = json_[section.name];
    if (rows.size() == section.rows) return false;
    Json row = section.row(rows.size());
    // The caller is a model, and the ids of other runs' submissions are not for it to know.
    row.erase("submission_id");
    const bool shortened = shorten_names(row);
    const std::size_t bytes_with_comma = to_text(row).size() + 1;
    if (bytes_with_comma > max_bytes) return false;
    room_ -= bytes_with_comma;
    rows.push_back(std::move(row));
    if (shortened) json_["names_shortened"] = true;
    return true;
  }

  // Both ends stay, because names often differ only in a final date or number.
  bool shorten_names(Json& row) const {
    bool shortened = false;
    for (Json& value : row) {
      const auto* name = value.get_ptr<const std::string*>();
      if (name == nullptr || name->size() <= max_name_bytes_) continue;
      value = fmt::format("{}…{}", head(*name, max_name_bytes_ / 2), tail(*name, max_name_bytes_ / 4));
      shortened = true;
    }
    return shortened;
  }

  void count_omitted_rows() {
    Json omitted = Json::object();
    for (const JsonSection& section : sections_) {
      const std::size_t count = section.rows - json_[section.name].size();
      if (count > 0) omitted[section.name] = count;
    }
    json_["omitted_rows"] = std::move(omitted);
  }

  std::vector<JsonSection> sections_;
  std::size_t max_name_bytes_;
  Json json_;
  std::size_t room_{};
};

}  // namespace

std::string whole_json(const Report& report) {
  std::string text = R"({"totals":)" + to_text(json_totals(report));
  for (const JsonSection& section : json_sections(report)) {
    text += fmt::format(R"(,"{}":[)", section.name);
    for (std::size_t i = 0; i < section.rows; ++i)
      text.append(i > 0 ? "," : "").append(to_text(section.row(i)));
    text += ']';
  }
  return std::move(text) + '}';
}

Json statistics(const Report& report, std::size_t max_bytes) {
  if (max_bytes < min_statistics_bytes) {
    throw std::invalid_argument{
        fmt::format("statistics cannot fit in {} bytes; allow at least {}", max_bytes, min_statistics_bytes)};
  }
  Json whole = Digest{report, max_bytes, SIZE_MAX}.fill();
  if (!whole["truncated"].get<bool>()) return whole;
  return Digest{report, max_bytes, short_name_bytes}.fill();
}

}  // namespace judged::report
