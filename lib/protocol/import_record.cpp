#include "protocol/import_record.hpp"

#include "base/file.hpp"

namespace judged::protocol {

constexpr int import_record_format = 1;

std::optional<ImportRecord> ImportRecord::read_in(const std::filesystem::path& data_folder) try {
  const Json record = parse_json(read_file(data_folder / path));
  if (record.at("format") != import_record_format) return std::nullopt;
  return ImportRecord{record.at("entry"), record.at("sha256"), record.at("test_names")};
} catch (const std::exception&) {
  return std::nullopt;
}

std::string ImportRecord::as_text() const {
  return to_text({{"format", import_record_format},
                  {"entry", entry},
                  {"sha256", hashes},
                  {"test_names", test_names}}) +
         '\n';
}

}  // namespace judged::protocol
