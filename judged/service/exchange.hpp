#pragma once

#include <sys/types.h>

#include <any>
#include <functional>
#include <memory>

#include "base/units.hpp"
#include "protocol/message.hpp"

namespace judged {

// Who is at the other end, by the kernel's word.
struct Peer {
  uid_t uid{};
  bool admin{};
  bool service{};  // may send jobs with their own tests
};

// The way back to the client for one request. Thread-safe; everything after the first reply is ignored.
class Responder {
 public:
  virtual ~Responder() = default;

  // Dropped if they come faster than a person could read them.
  virtual void progress(std::size_t done, std::size_t total, const std::string& message) = 0;
  // Progress that is never dropped.
  virtual void event(std::size_t done, std::size_t total, Json event) = 0;
  // `result` is JSON text.
  virtual void reply_as_text(std::string_view result, std::string_view attachment) = 0;
  virtual void refuse(const protocol::Refusal& refusal) = 0;
  void reply(const Json& result, std::string_view attachment = "") {
    reply_as_text(to_text(result), attachment);
  }

  // Calls `action` unless the request has been answered by then.
  virtual void set_deadline(Micros after, std::function<void()> action) = 0;
  // Whether it has been answered, or its client has left.
  virtual bool over() const = 0;
};

struct Exchange {
  Peer peer;
  std::string op;
  Json arguments;
  Json caller;
  std::string attachment;
  std::shared_ptr<Responder> responder;
  std::any* session{};  // lasts as long as the connection; use it only before answering
};

// May answer later. If it throws, the request is refused.
using Handler = std::function<void(Exchange&)>;

// What a client is told of the exception that is being handled. The judge's own faults go to the log,
// and only an admin is told their cause.
protocol::Refusal refusal_for_current_exception(const Peer& peer = {});

}  // namespace judged
