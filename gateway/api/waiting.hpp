#pragma once

#include "gateway/api/dialect.hpp"

// For routes whose callers wait for a result.
namespace judged::gateway {

using Runtimes = std::shared_ptr<const std::vector<Runtime>>;

// Those that the daemon has on, or had when it was last reached. Throws a Rejection if it never was.
http::Task<Runtimes> known_runtimes(ApiCall& call);

struct ListedRuntime {
  const Runtime& runtime;
  const ApiListing& listing;
};
// The one that this API knows by that name or alias.
std::optional<ListedRuntime> find_runtime(const std::vector<Runtime>& runtimes, const std::string& api,
                                          const std::string& name);

// Reads the body, and gives what `read` makes of its text. A large one is kept off the event loop.
template <class Read, class Value = std::invoke_result_t<Read&, std::string_view>>
http::Task<Value> read_request(ApiCall& call, std::size_t max_bytes, Read& read) {
  constexpr std::size_t quickly_parsed_bytes = 32U << 10U;
  // The calls in the queue still hold their bodies. Clients give up after about 30 s.
  co_await call.exchange.await_room_for_body(max_bytes, std::chrono::seconds{25});
  const std::string body = co_await call.exchange.read_body(max_bytes);
  if (body.size() <= quickly_parsed_bytes) co_return read(body);
  co_return co_await call.exchange.off_loop(call.pools.intake, [&] { return read(body); });
}

// Clients give up after a long silence. So after a second this sends the head of a success, and then a
// filler each second. From then on the handler's response, or the error that it throws, is only a body.
class WaitingReply {
 public:
  WaitingReply(http::Exchange& exchange, http::Response head, std::string filler = " ");

  // Until the exchange's waker is called, or less long. Throws NetworkError if the caller has left.
  http::Task<> wait(http::Clock::duration at_most = std::chrono::seconds{1});
  http::Task<> send(std::string_view part);

 private:
  http::Exchange& exchange_;
  http::Response head_;
  std::string filler_;
  http::Clock::time_point filler_due_;
};

// A place in the live queue, whose end wakes the exchange. Null if there is none.
std::unique_ptr<LiveQueue::Ticket> try_to_queue(ApiCall& call, LiveWork work, bool has_begun = false);
http::Rejection queue_is_full();

// Queues the work, and answers 200 with the JSON that it gives.
http::Task<http::Response> answer_when_done(ApiCall& call, LiveWork work);

}  // namespace judged::gateway
