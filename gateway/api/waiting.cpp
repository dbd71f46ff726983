#include "gateway/api/waiting.hpp"

#include <algorithm>

namespace judged::gateway {
namespace {

constexpr std::chrono::seconds between_fillers{1};

}  // namespace

http::Task<Runtimes> known_runtimes(ApiCall& call) {
  // Nothing keeps the caller alive yet, so this wait is short. It serves a daemon that is just starting.
  const auto deadline =
      http::Clock::now() + std::min<Micros>(call.live.longest_outage(), std::chrono::seconds{15});
  while (!call.daemon_probe.is_fresh()) {
    co_await call.daemon_probe.ask(call.exchange);
    if (call.daemon_probe.runtimes()) break;
    if (http::Clock::now() >= deadline)
      throw http::Rejection{
          503, "judged is down, or refuses the gateway's jobs. Try again.", {{"Retry-After", "5"}}};
    co_await call.exchange.sleep(std::chrono::milliseconds{200});
  }
  co_return call.daemon_probe.runtimes();
}

std::optional<ListedRuntime> find_runtime(const std::vector<Runtime>& runtimes, const std::string& api,
                                          const std::string& name) {
  for (const Runtime& runtime : runtimes) {
    const auto listed = runtime.apis.find(api);
    if (listed == runtime.apis.end()) continue;
    const ApiListing& listing = listed->second;
    if (std::ranges::count(listing.names, name) + std::ranges::count(listing.aliases, name) > 0)
      return ListedRuntime{runtime, listing};
  }
  return std::nullopt;
}

WaitingReply::WaitingReply(http::Exchange& exchange, http::Response head, std::string filler)
    : exchange_{exchange},
      head_{std::move(head)},
      filler_{std::move(filler)},
      filler_due_{http::Clock::now() + between_fillers} {
  head_.headers["X-Accel-Buffering"] = "no";  // or nginx would hold the fillers back
}

http::Task<> WaitingReply::wait(http::Clock::duration at_most) {
  if (http::Clock::now() >= filler_due_) {
    if (exchange_.client_left()) throw http::NetworkError{"the caller has left"};
    co_await send(filler_);
  }
  co_await exchange_.sleep(std::min(at_most, filler_due_ - http::Clock::now()));
}

http::Task<> WaitingReply::send(std::string_view part) {
  if (!exchange_.is_streaming()) co_await exchange_.begin_stream(head_);
  co_await exchange_.stream(part);
  filler_due_ = http::Clock::now() + between_fillers;
}

std::unique_ptr<LiveQueue::Ticket> try_to_queue(ApiCall& call, LiveWork work, bool has_begun) {
  return call.live.add({call.caller, call.dialect->name, std::move(work), call.exchange.waker(), has_begun});
}

http::Rejection queue_is_full() {
  return {
      503,
      "The queue is full: as many calls wait as --max-queue allows, or the gateway is stopping. Try again.",
      {{"Retry-After", "1"}}};
}

http::Task<http::Response> answer_when_done(ApiCall& call, LiveWork work) {
  const auto ticket = try_to_queue(call, std::move(work));
  if (!ticket) throw queue_is_full();
  WaitingReply reply{call.exchange, json_response(200, "")};
  while (!ticket->is_done()) co_await reply.wait();
  std::string text = ticket->take_reply();
  constexpr std::size_t quickly_sent_bytes = 64U << 10U;
  if (text.size() <= quickly_sent_bytes) co_return json_response(200, std::move(text));
  co_await reply.send(text);  // while its ticket accounts for it
  co_return http::Response{};
}

}  // namespace judged::gateway
