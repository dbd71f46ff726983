#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>

#include "base/fd.hpp"
#include "protocol/message.hpp"

namespace judged::protocol {

// The daemon could not be reached, or went away before it answered.
class Unreachable : public std::runtime_error {
 public:
  Unreachable(int error_number, const std::string& message)
      : std::runtime_error{message}, error_number_{error_number} {}
  int error_number() const { return error_number_; }

 private:
  int error_number_;
};

struct Request {
  std::string op;
  Json arguments = Json::object();
  Json caller = Json::object();  // a tool call's run_id, model_name, mode and token
  std::string attachment;
};

using ProgressHandler = std::function<void(const Json& progress)>;

// One connection to the daemon, which carries one request at a time.
class Client {
 public:
  // `patience` bounds each silence of the daemon; zero waits for ever. Throws Unreachable.
  explicit Client(std::string socket_path, std::chrono::milliseconds patience = {});

  // Returns the reply's result and attachment. Throws Refusal or Unreachable.
  Message call(const Request& request, const ProgressHandler& on_progress = {});

  // Between calls: false once the daemon has hung up.
  bool is_ready() const;

  // Makes a call in another thread throw Unreachable.
  void interrupt();

 private:
  void send(std::string_view frame);
  void receive(char* into, std::size_t bytes);
  Message receive_message();

  std::string path_;
  Fd socket_;
};

}  // namespace judged::protocol
