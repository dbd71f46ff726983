#include "judged/engine/outgoing.hpp"

#include <utility>

#include "base/digest.hpp"

namespace judged {

// A listener may own its call's handle, which has to go while every member still exists.
Outgoing::~Outgoing() { std::exchange(calls_, {}).clear(); }

Outgoing::Handle Outgoing::send(const std::string& channel, std::string request, Listener listener) {
  const std::string id = random_token();
  const std::lock_guard lock{mutex_};
  calls_[id] = {std::move(request), std::move(listener)};
  channels_[channel].untaken.push_back(id);
  hand_out(channels_[channel]);
  return {nullptr, [this, id, channel](void*) {
            const std::lock_guard cancelling{mutex_};
            calls_.erase(id);
            std::erase(channels_[channel].untaken, id);
            std::erase_if(channels_, [](const auto& each) {
              return each.second.untaken.empty() && !is_served(each.second);
            });
          }};
}

bool Outgoing::is_served(const Channel& channel) {
  return !channel.takers.empty() ||
         (channel.asked_at && Clock::now() - *channel.asked_at < std::chrono::minutes{1});
}

bool Outgoing::served(const std::string& channel) {
  const std::lock_guard lock{mutex_};
  const auto found = channels_.find(channel);
  return found != channels_.end() && is_served(found->second);
}

void Outgoing::hand_out(Channel& channel) {
  for (; !channel.untaken.empty() && !channel.takers.empty(); channel.takers.pop_front()) {
    const std::string& id = channel.untaken.front();
    if (channel.takers.front().deliver(id, calls_.at(id).request)) channel.untaken.pop_front();
  }
}

void Outgoing::wait_for_call(const std::string& channel, Taker taker) {
  const std::lock_guard lock{mutex_};
  Channel& waiting = channels_[channel];
  waiting.asked_at = Clock::now();
  waiting.takers.push_back(std::move(taker));
  hand_out(waiting);
}

bool Outgoing::stop_waiting(const std::string& channel, const void* identity) {
  const std::lock_guard lock{mutex_};
  return std::erase_if(channels_[channel].takers,
                       [&](const Taker& taker) { return taker.identity == identity; }) > 0;
}

void Outgoing::answer(const std::string& id, Answer answer) {
  const std::lock_guard lock{mutex_};
  const auto call = calls_.find(id);
  if (call != calls_.end() && call->second.listener)
    std::exchange(call->second.listener, nullptr)(std::move(answer));
}

}  // namespace judged
