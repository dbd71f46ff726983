#include "protocol/upload.hpp"

#include <array>

#include "base/file.hpp"

namespace judged::protocol {

void Upload::add_bytes(const std::string& path, std::string_view bytes) {
  begin(path);
  append(path, bytes);
}

void Upload::add_file(const std::string& path, const std::filesystem::path& source) {
  begin(path);
  const Fd file = open_file(source);
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = read_some(file.get(), buffer)) append(path, {buffer.data(), count});
}

void Upload::flush() {
  client_.call({.op = "put_files",
                .arguments = {{"files", std::exchange(files_, Json::array())},
                              {"fresh", std::exchange(fresh_, false)}},
                .attachment = std::exchange(bytes_, {})});
}

void Upload::begin(const std::string& path) {
  constexpr std::size_t max_files = 4096;
  if (files_.size() == max_files || room() == 0) flush();
  files_.push_back({{"path", path}, {"size", 0}});
}

void Upload::append(const std::string& path, std::string_view bytes) {
  while (!bytes.empty()) {
    if (room() == 0) begin(path);
    const std::string_view part = bytes.substr(0, room());
    Json& size = files_.back()["size"];
    size = size.get<std::size_t>() + part.size();
    bytes_ += part;
    bytes.remove_prefix(part.size());
  }
}

Request request_to_judge(std::string op, Json arguments, const Source& source) {
  Request request{.op = std::move(op), .arguments = std::move(arguments)};
  for (const File& file : source.files) {
    request.arguments["files"].push_back({{"path", file.path}, {"size", file.bytes.size()}});
    request.attachment += file.bytes;
  }
  request.attachment += source.code;
  return request;
}

Json judge_uploaded(Client& client, const Json& entry, std::string source, Json options) {
  options["problem"] = entry;
  return client.call({.op = "judge_job", .arguments = std::move(options), .attachment = std::move(source)})
      .body;
}

}  // namespace judged::protocol
