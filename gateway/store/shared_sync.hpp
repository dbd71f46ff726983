#pragma once

#include <unistd.h>

#include <atomic>
#include <mutex>

#include "base/database.hpp"
#include "base/file.hpp"

namespace judged::gateway {

// Puts SQLite's write-ahead log on the disk for many transactions at once, while others go on. Thread-safe.
class SharedSync {
 public:
  using Ticket = std::uint64_t;

  explicit SharedSync(const std::string& log) : name_{log}, file_{open_file(log)} {}

  // Call it after a transaction has been committed.
  Ticket note_commit() { return ++committed_; }
  bool covers(Ticket ticket) const { return synced_ >= ticket; }

  // Returns once that transaction, and so each earlier one, is on the disk. Throws StorageError.
  void await(Ticket ticket) {
    if (covers(ticket)) return;
    const std::lock_guard lock{mutex_};
    if (covers(ticket)) return;
    const Ticket latest = committed_;
    if (error_ == 0 && ::fdatasync(file_.get()) != 0) error_ = errno;
    if (error_ != 0) throw StorageError{failure()};
    synced_ = latest;
  }

  // Empty while all is well. A failure lasts, since the kernel reports lost pages only once.
  std::string failure() const {
    return error_ == 0 ? ""
                       : name_ + " could not be synced (" + std::generic_category().message(error_) + ")";
  }

 private:
  std::string name_;
  Fd file_;
  std::mutex mutex_;
  std::atomic<Ticket> committed_{};
  std::atomic<Ticket> synced_{};
  std::atomic<int> error_{};
};

}  // namespace judged::gateway
