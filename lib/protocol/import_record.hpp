#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "base/json.hpp"
#include "base/text.hpp"

namespace judged::protocol {

// What `judgectl import` leaves in a problem's data folder. No verdict depends on it.
struct ImportRecord {
  static constexpr const char* path = ".import/record.json";

  Json entry;                                 // as the package gave it
  std::map<std::string, std::string> hashes;  // of its files other than tests, by their paths in the bank
  Words test_names;

  // Nothing if there is none that can be read.
  static std::optional<ImportRecord> read_in(const std::filesystem::path& data_folder);
  std::string as_text() const;
};

}  // namespace judged::protocol
