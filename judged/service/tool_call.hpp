#pragma once

#include "base/fields.hpp"
#include "judged/graders/problem.hpp"
#include "judged/ledger/run_log.hpp"
#include "judged/service/exchange.hpp"

namespace judged {

// A line of a run's log, as docs/logs.md has it. `fields` adds to those that every line has.
std::string log_line(const RunIdentity& run, const std::string& tool, Micros started, const Json& fields);

// The arguments in short, with no code or input in them.
std::string digest_of_code(const std::string& lang, const Source& source);
// Of its code and its files.
std::string md5_of(const Source& source);

// Some clients send "" or "null" for an optional argument that they leave out.
bool is_given(Fields& arguments, const std::string& key);

// What run_test and submit_code are called with.
struct Attempt {
  std::shared_ptr<const Problem> problem;
  const Language& language;
  Source source;
};

// One call of a tool, which ends in one reply and one log line.
struct ToolCall {
  RunIdentity run;
  std::string tool;
  Json logged;  // what is known so far of its log line
  Micros started{};
  RunLog* log{};
  std::shared_ptr<Responder> responder;
  Peer peer;

  void write_log(const Json& fields = Json::object()) const;
  void answer(const Json& reply, const Json& fields = Json::object()) const;
  void refuse(const protocol::Refusal& refusal) const;
  void show_progress(std::size_t done, std::size_t total) const;
};

}  // namespace judged
