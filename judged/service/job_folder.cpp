#include "judged/service/job_folder.hpp"

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "protocol/job_check.hpp"
#include "protocol/refusal.hpp"

namespace judged {
namespace {

namespace fs = std::filesystem;
using protocol::Refusal;

constexpr Bytes max_folder_size = mebibytes(8192);
constexpr std::size_t max_folder_files = 100'000;
// The ledger may share the disk.
constexpr Bytes spare_disk = mebibytes(64);

}  // namespace

JobFolder::JobFolder(const fs::path& parent) : path_{parent / random_token()} {
  fs::create_directories(path_);
}

JobFolder::~JobFolder() {
  std::error_code ignored;  // the next start clears what is left
  fs::remove_all(path_, ignored);
}

// The folder never holds a link, so a name without ".." stays inside.
void JobFolder::append(const std::string& name, std::string_view bytes) {
  const fs::path relative{name};
  protocol::check_relative_path(name);
  if ((size_.count += bytes.size()) > max_folder_size.count || ++parts_ > max_folder_files)
    throw Refusal{"too_large", "A job's files may have 8 GiB and number 100,000."};
  if (fs::space(path_).available < bytes.size() + spare_disk.count)
    throw Refusal{"busy", "judged is busy: the disk of its cache folder is nearly full."};
  if (relative.has_parent_path()) fs::create_directories(path_ / relative.parent_path());
  write_all(open_file(path_ / relative, O_WRONLY | O_CREAT | O_APPEND, 0600).get(), bytes);
}

}  // namespace judged
