#pragma once

#include <filesystem>
#include <set>

#include "judgectl/solve/chat.hpp"

namespace judged::ctl {

// What came of a tool call, or of a program in a fence.
struct Outcome {
  std::string text;  // for the model
  bool is_refusal{};
  std::string submission_id;
  std::string ending;  // if the conversation need not go on
};

// One conversation, as a file of JSON lines that only grows. Where it stands follows from those lines alone,
// so a conversation that is read again goes on where it was.
class Transcript {
 public:
  struct Passage {
    std::string speaker;
    std::string text;
  };

  struct State {
    Json messages = Json::array();
    std::vector<Passage> passages;     // the same for a person
    std::optional<chat::Reply> reply;  // the latest, until all of it is answered
    std::size_t calls_answered{};
    int turns{};
    std::optional<chat::Usage> usage;
    int turns_without_usage{};
    bool has_submitted_by_call{};
    int refused_programs{};
    std::set<std::string> submission_ids;
    std::string ending;
    Json reported;  // what judged was last told of it
  };

  // `folder` is judgectl solve's. An absent file is an empty transcript.
  Transcript(const std::filesystem::path& folder, const std::string& run_id, const std::string& problem_id);

  const State& state() const { return state_; }

  void open_with(const std::string& instructions, const std::string& task);
  void add(const chat::Reply& reply);
  // Answers the next call of the latest reply, or the reply itself if it has none.
  void add(const Outcome& outcome);
  void end(const std::string& ending);
  void note_reported(const Json& report);

 private:
  void append(const Json& line);
  void apply(const Json& line);
  void apply_reply(chat::Reply reply);
  void apply_outcome(const Outcome& outcome);

  std::filesystem::path path_;
  std::uint64_t whole_bytes_{};
  State state_;
};

}  // namespace judged::ctl
