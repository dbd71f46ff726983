#include "mcp-frontend/stdio_transport.hpp"

#include <csignal>
#include <cstdlib>
#include <optional>
#include <system_error>

#include "base/file.hpp"
#include "base/text.hpp"
#include "mcp-frontend/session.hpp"

namespace judged::mcp {
namespace {

// Lets `echo REQUEST | judge-mcp` get a quick answer, and ends before clients resort to signals.
constexpr std::chrono::seconds grace_after_eof{1};

void write_line(std::string message) {
  try {
    write_all(STDOUT_FILENO, message += '\n');
  } catch (const std::system_error& error) {
    // The client has left, and judged finishes submissions without us.
    std::_Exit(error.code() == std::errc::broken_pipe ? EXIT_SUCCESS : EXIT_FAILURE);
  }
}

}  // namespace

void read_lines(int fd, std::size_t max_bytes, const std::function<void(const std::string&)>& take,
                const std::function<void()>& too_long) {
  std::vector<char> buffer(std::size_t{1} << 16U);
  std::optional<std::string> line = "";  // none while one is skipped
  while (const std::size_t count = read_some(fd, buffer)) {
    for (std::string_view unread{buffer.data(), count}; !unread.empty();) {
      const std::string_view piece = unread.substr(0, unread.find('\n'));
      const bool ends_line = piece.size() < unread.size();
      unread.remove_prefix(piece.size() + (ends_line ? 1 : 0));
      if (line && line->size() + piece.size() > max_bytes) {
        line.reset();
        too_long();
      }
      // Untouched pages cost nothing, whereas growing by steps would copy a long line again and again.
      if (line && line->size() > buffer.size()) line->reserve(max_bytes);
      if (line) line->append(piece);
      if (line && ends_line) take(*line);
      if (ends_line) line.emplace();
    }
  }
  if (line && !line->empty()) take(*line);
}

void serve_stdio(const Settings& settings) {
  std::signal(SIGPIPE, SIG_IGN);
  const auto session = Session::open(settings, write_line);
  const auto receive = [&](const std::string& line) {
    if (!trim(line).empty()) session->receive(line);
  };
  read_lines(STDIN_FILENO, max_message_bytes, receive, [&] { session->refuse_oversized(); });
  session->wait_for_calls(grace_after_eof);
}

}  // namespace judged::mcp
