// One MCP session, whose daemon is away. The input is a message on each line.
#include "base/json.hpp"
#include "mcp-frontend/session.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/unit/scratch.hpp"

namespace judged::fuzz {
namespace {

void check_mcp_message(Json message) {
  constexpr int internal_error = -32603;
  expect(message["jsonrpc"] == "2.0", "each message is JSON-RPC");
  expect(message.count("result") + message.count("error") + message.count("method") == 1,
         "a message is a result, an error or a notification");
  expect(message["error"]["code"] != internal_error, "no input is an internal error");
}

}  // namespace

void mcp_messages(std::string_view input) {
  static const Scratch folder;
  std::vector<std::string> sent;
  auto session =
      mcp::Session::open({.socket = folder.path() / "absent", .mode = "iterative", .run_id = "run"},
                         [&](std::string message) { sent.push_back(std::move(message)); });
  while (!input.empty()) session->receive(take_until(input, "\n"));
  session->wait_for_calls(std::chrono::minutes{1});
  session->receive(R"({"jsonrpc":"2.0","id":"last","method":"ping"})");
  session.reset();

  expect(!sent.empty() && parse_json(sent.back()).contains("result"), "the session still answers");
  for (const std::string& text : sent) {
    expect(text.find('\n') == std::string::npos, "a message is one line");
    const Json message = parse_json(text);
    for (const Json& each : message.is_array() ? message : Json::array({message})) check_mcp_message(each);
  }
}

}  // namespace judged::fuzz
