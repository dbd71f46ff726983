#pragma once

#include <optional>

#include "base/json.hpp"
#include "tools/catalog.hpp"

// The messages of OpenAI's Chat Completions API, which vLLM, llama.cpp and others serve too.
namespace judged::ctl::chat {

struct Call {
  std::string id;
  std::string tool;
  std::optional<Json> arguments;  // nothing unless they are a JSON object
};

struct Usage {
  std::uint64_t prompt_tokens{};
  std::uint64_t completion_tokens{};
};

struct Reply {
  std::string text;
  std::vector<Call> calls;
  std::string finish_reason;
  std::optional<Usage> usage;
  Json message;  // as later requests repeat it
  Json choice;   // as it came, with the usage
};

// Throws BadValue or BadJson if the body holds no answer of a model.
Reply decode_completion(std::string_view body);
// From a reply's `choice`.
Reply decode_choice(Json choice);

// What an error's body says.
std::string error_in(const std::string& body);

Json said_by(const char* role, const std::string& text);
Json answer_to(const Call& call, const std::string& text);
Json offered(const std::vector<tools::Tool>& tools);

}  // namespace judged::ctl::chat
