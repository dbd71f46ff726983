#pragma once

#include <filesystem>

namespace judged {

struct BankPaths {
  std::filesystem::path problems_file;
  std::filesystem::path statement_dir;
  std::filesystem::path data_dir;
};

}  // namespace judged
