#include "packages/upload.hpp"

namespace judged::packages {

void upload(protocol::Client& client, const Draft& draft) {
  protocol::Upload files{client};
  const auto add = [&](const std::string& path, const Content& content) {
    if (const auto* bytes = std::get_if<std::string>(&content)) return files.add_bytes(path, *bytes);
    files.add_file(path, std::get<std::filesystem::path>(content));
  };
  for (std::size_t index = 0; index < draft.tests.size(); ++index) {
    add(std::to_string(index + 1) + ".in", draft.tests[index].input);
    add(std::to_string(index + 1) + ".ans", draft.tests[index].answer);
  }
  for (const auto& [path, content] : draft.files) add(path, content);
  files.flush();
}

}  // namespace judged::packages
