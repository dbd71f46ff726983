#include "judged/service/admission.hpp"

#include <algorithm>
#include <utility>

namespace judged {
namespace {

// For the verdicts of what has been accepted.
constexpr Bytes reserved_disk = mebibytes(64);

}  // namespace

Admission::Ticket Admission::enter_queue(const Peer& peer, std::size_t bytes) {
  const int places = 1 + static_cast<int>(bytes >> 20U);
  const std::lock_guard lock{mutex_};
  Share& share = shares_[peer.uid];
  if (!peer.service && share.places > 0 && 2 * (share.places + places) > config_.max_queue) {
    throw protocol::Refusal{
        "busy",
        "judged is busy: this user has half of its queue. No attempt was used. Wait a little and try again."};
  }
  if (queued_ >= config_.max_queue)
    throw protocol::Refusal{
        "busy", "judged is busy: its queue is full. No attempt was used. Wait a little and try again."};
  share.places += places;
  queued_ += places;
  return {nullptr, [this, &share, places](void*) {
            const std::lock_guard leaving{mutex_};
            share.places -= places;
            queued_ -= places;
          }};
}

void Admission::store(const Peer& peer, std::size_t bytes) {
  if (peer.service) return;
  if (std::min(space(config_.state_dir).available, space(config_.runs_dir).available) < reserved_disk.count)
    throw protocol::Refusal{
        "busy", "judged is busy: its disk is nearly full. No attempt was used. Tell its operator."};
  const auto daily = static_cast<double>(config_.daily_storage.count);
  const std::lock_guard lock{mutex_};
  const auto now = std::chrono::steady_clock::now();
  Share& share = shares_[peer.uid];
  const std::chrono::duration<double, std::ratio<86400>> days = now - std::exchange(share.stored_at, now);
  share.stored = std::max(0.0, share.stored - days.count() * daily);
  if (share.stored + static_cast<double>(bytes) > daily) {
    throw protocol::Refusal{
        "quota",
        "This user has made judged store as much as constraints.max_stored_mb_per_day allows. No "
        "attempt was used. Try again later, or ask its operator to raise that."};
  }
  share.stored += static_cast<double>(bytes);
}

}  // namespace judged
