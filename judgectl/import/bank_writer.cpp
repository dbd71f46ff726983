#include "judgectl/import/bank_writer.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <cstdio>

#include "base/file.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "judgectl/archive/zip_writer.hpp"
#include "judgectl/cli/errors.hpp"
#include "packages/interruption.hpp"

namespace judged::ctl {
namespace {

namespace fs = std::filesystem;

struct stat status_of_path(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw_errno("stat " + path.string());
  return status;
}

bool is_taken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

std::vector<fs::path> parts_of_problem(const std::string& id) {
  const std::string statement = "statement/" + id;
  return {"data/" + id, statement + ".md", statement + ".zip", statement + ".files"};
}

// Puts what is at each path in the other's place. One of them may be absent.
bool trade_places(const fs::path& left, const fs::path& right) {
  if (!is_taken(left)) return !is_taken(right) || ::rename(right.c_str(), left.c_str()) == 0;
  if (!is_taken(right)) return ::rename(left.c_str(), right.c_str()) == 0;
  if (::renameat2(AT_FDCWD, left.c_str(), AT_FDCWD, right.c_str(), RENAME_EXCHANGE) == 0) return true;
  if (errno != EINVAL) return false;
  // Network and Windows file systems cannot exchange.
  const fs::path aside = left.string() + "~";
  if (::rename(right.c_str(), aside.c_str()) != 0) return false;
  const bool moved = ::rename(left.c_str(), right.c_str()) == 0;
  return ::rename(aside.c_str(), (moved ? left : right).c_str()) == 0 && moved;
}

}  // namespace

BankWriter::BankWriter(const Path& folder, bool replace, std::uint64_t max_bytes)
    : folder_{(fs::weakly_canonical(fs::absolute(folder)) / "").parent_path()},
      staging_{folder_ / ".import"},
      replace_{replace},
      allowance_{max_bytes} {
  try {
    lock();
    read_index();
    // Others may read new tests only where they may read the old ones, as the daemon may be among them.
    const bool has_tests = fs::is_directory(folder_ / "data");
    const auto model = status_of_path(has_tests ? folder_ / "data" : folder_);
    if (::geteuid() == 0) owner_ = model.st_uid;
    group_ = model.st_gid;
    folder_mode_ = (model.st_mode & (has_tests ? 02775U : 02770U)) | 0700U;
    fs::remove_all(staging_);  // left by an import that was killed
    if (::mkdir(staging_.c_str(), 0700) != 0) throw_errno("write in " + folder_.string());
    make_folder(staging_ / "data");
    make_folder(staging_ / "statement");
  } catch (...) {
    discard();
    throw;
  }
}

BankWriter::~BankWriter() { discard(); }

void BankWriter::discard() noexcept {
  std::error_code ignored;
  if (lock_) fs::remove_all(staging_, ignored);
  for (const Path& folder : made_) ::rmdir(folder.c_str());  // only if it is still empty
}

void BankWriter::lock() {
  // A writer that fails removes the bank that it made, perhaps while this one waits.
  do {
    lock_.reset();
    for (Path missing = folder_; !fs::exists(missing); missing = missing.parent_path())
      made_.push_back(missing);
    fs::create_directories(folder_.parent_path());
    if (::mkdir(folder_.c_str(), 0750) != 0 && errno != EEXIST) throw_errno("create " + folder_.string());
    Fd folder = open_file(folder_, O_DIRECTORY);
    while (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) throw_errno("lock " + folder_.string());
      packages::check_for_stop();
      ::usleep(50'000);
    }
    lock_ = std::move(folder);
  } while (!fs::exists(folder_));
}

void BankWriter::read_index() {
  const Path file = folder_ / "problems.json";
  if (!is_taken(file)) return;
  index_ = read_file(file);
  try {
    old_entries_ = parse_document(index_);
    if (!old_entries_.is_object()) throw BadJson{"it is not an object"};
  } catch (const BadJson& error) {
    throw Refusal{"bad_bank", file.string() + " cannot be read: " + error.what() + ". Correct it first."};
  }
}

bool BankWriter::check_id(const std::string& id) const {
  if (id.empty() || id.size() > 200 || id.find_first_of("/\\") != std::string::npos || id.starts_with('_') ||
      id.starts_with('.') || printable(id) != id) {
    throw Refusal{"bad_id",
                  in_quotes(id) +
                      " cannot be an id, which is a UTF-8 file name of at most 200 bytes that starts "
                      "with neither _ nor a dot. Give another with --id."};
  }
  if (staged_ids_.contains(id))
    throw Refusal{"exists",
                  "Two problems have the id " + in_quotes(id) + ". Import one by itself, with --id."};
  const bool exists =
      old_entries_.contains(id) ||
      std::ranges::any_of(parts_of_problem(id), [&](const Path& part) { return is_taken(folder_ / part); });
  if (exists && !replace_)
    throw Refusal{"exists",
                  "The bank already has " + in_quotes(id) + ". Add --replace, or give another --id."};
  return exists;
}

void BankWriter::give_access(const Path& path, mode_t mode) const {
  if (::chown(path.c_str(), owner_, group_) != 0 || ::chmod(path.c_str(), mode) != 0)
    throw_errno("give the bank's group and mode to " + path.string());
}

void BankWriter::make_folder(const Path& path) const {
  if (fs::exists(path)) return;
  make_folder(path.parent_path());
  fs::create_directory(path);
  give_access(path, folder_mode_);
}

void BankWriter::store(const Path& path, const packages::Content& content) {
  packages::check_for_stop();
  make_folder(path.parent_path());
  const auto* source = std::get_if<Path>(&content);
  // Packages repeat tests in several groups, through links.
  if (source != nullptr && copies_.contains(*source) &&
      ::link(copies_.at(*source).c_str(), path.c_str()) == 0)
    return;
  allowance_.take_file(packages::size_of(content));
  const Fd file = open_file(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (source != nullptr) {
    copy_all(open_file(*source).get(), file.get());
    copies_[*source] = path;
  } else {
    write_all(file.get(), std::get<std::string>(content));
  }
  give_access(path, folder_mode_ & 0666U);
}

void BankWriter::store_samples(const Path& path, const packages::Draft& draft) {
  const Fd file = open_file(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  ZipWriter zip{file.get(), path};
  std::uint64_t total = 0;
  const auto add = [&](const std::string& name, const packages::Content& content) {
    total += packages::size_of(content);
    if (total > 256U << 20U) throw Refusal{"too_large", "Its samples have more than 256 MiB. Remove some."};
    zip.begin_file(name, packages::size_of(content), 0);
    zip.write(packages::bytes_of(content));
  };
  for (std::size_t index = 0; index < draft.samples.size(); ++index) {
    add(draft.id + std::to_string(index + 1) + ".in", draft.samples[index].input);
    add(draft.id + std::to_string(index + 1) + ".ans", draft.samples[index].answer);
  }
  zip.finish();
  allowance_.take_file(file_size(file.get()));
  give_access(path, folder_mode_ & 0666U);
}

Replacement BankWriter::stage(packages::Draft& draft) {
  check_id(draft.id);
  staged_ids_.insert(draft.id);
  copies_.clear();
  const Path data = staging_ / "data" / draft.id;
  const protocol::ImportRecord record = record_of(draft);
  store(data / protocol::ImportRecord::path, record.as_text());
  const Json old = old_entries_.value(draft.id, Json{});
  Replacement replacement = old.is_object() ? merge_hand_edits(draft, record, folder_, old) : Replacement{};
  for (std::size_t index = 0; index < draft.tests.size(); ++index) {
    store(data / (draft.id + std::to_string(index + 1) + ".in"), draft.tests[index].input);
    store(data / (draft.id + std::to_string(index + 1) + ".ans"), draft.tests[index].answer);
  }
  for (const auto& [path, content] : draft.files) store(data / path, content);
  store(staging_ / "statement" / (draft.id + ".md"), draft.statement);
  for (const auto& [path, content] : draft.public_files)
    store(staging_ / "statement" / (draft.id + ".files") / path, content);
  if (!draft.samples.empty()) store_samples(staging_ / "statement" / (draft.id + ".zip"), draft);
  const auto samples_in = [&](const Path& bank) {
    const Path zip = bank / "statement" / (draft.id + ".zip");
    return fs::exists(zip) ? read_file(zip) : "";
  };
  if (old.is_object() && samples_in(folder_) != samples_in(staging_))
    replacement.changes.emplace_back("the samples changed");
  entries_.emplace_back(draft.id, draft.entry).second["test_point_count"] = draft.tests.size();
  return replacement;
}

std::string BankWriter::new_index() const {
  using OrderedJson = nlohmann::ordered_json;
  auto index = OrderedJson::parse(index_);
  for (const auto& [id, entry] : entries_) {
    OrderedJson ordered{{"name", id}};
    ordered.update(OrderedJson::parse(to_text(entry)));
    index[id] = std::move(ordered);
  }
  return index.dump(2) + "\n";
}

void BankWriter::commit() {
  const Path index = fs::weakly_canonical(folder_ / "problems.json");
  store(staging_ / "problems.json", new_index());
  if (fs::exists(index)) {
    const auto old = status_of_path(index);
    const Path staged = staging_ / "problems.json";
    if (::chown(staged.c_str(), ::geteuid() == 0 ? old.st_uid : owner_, old.st_gid) == 0)
      fs::permissions(staged, static_cast<fs::perms>(old.st_mode & 0777U));
  }
  if (::syncfs(lock_.get()) != 0) throw_errno("write " + folder_.string());
  packages::check_for_stop();

  std::vector<Path> traded;
  std::vector<Path> new_folders;
  try {
    for (const char* part : {"data", "statement"}) {
      if (is_taken(folder_ / part)) continue;
      make_folder(folder_ / part);
      new_folders.push_back(folder_ / part);
    }
    for (const auto& [id, entry] : entries_) {
      for (const Path& part : parts_of_problem(id)) {
        if (!trade_places(staging_ / part, folder_ / part))
          throw_errno("move in " + (folder_ / part).string());
        traded.push_back(part);
      }
    }
    fs::rename(staging_ / "problems.json", index);
  } catch (...) {
    for (; !traded.empty(); traded.pop_back())
      trade_places(staging_ / traded.back(), folder_ / traded.back());
    for (const Path& part : new_folders) ::rmdir(part.c_str());
    throw;
  }
  ::fsync(lock_.get());
}

}  // namespace judged::ctl
