#include "gateway/store/storage_watch.hpp"

#include "base/log.hpp"
#include "base/storage.hpp"
#include "gateway/host/pause.hpp"

namespace judged::gateway {

StorageWatch::StorageWatch(JobStore& store, std::string state_folder)
    : store_{store}, state_folder_{std::move(state_folder)}, thread_{[this](const std::stop_token& stop) {
        patrol(stop);
      }} {}

StorageAlerts StorageWatch::alerts() const {
  StorageAlerts found = store_.alerts();
  if (const std::string shortage = disk_shortage(state_folder_); !shortage.empty())
    found["disk"] = shortage + " Free some space: on a full disk jobs are refused.";
  return found;
}

void StorageWatch::patrol(const std::stop_token& stop) const {
  for (StorageAlerts logged; !stop.stop_requested(); pause(std::chrono::seconds{2}, stop)) {
    StorageAlerts current = alerts();
    for (const auto& [name, message] : current) {
      if (logged.erase(name) == 0) log::warn(std::string{name}.append(": ").append(message));
    }
    for (const auto& ended : logged) log::info(ended.first + ": all is well again");
    logged = std::move(current);
  }
}

}  // namespace judged::gateway
