#pragma once

#include <filesystem>

#include "model/source.hpp"
#include "protocol/client.hpp"

namespace judged::protocol {

// Replaces the files of a connection's folder in the daemon. It gathers small files into one request, and
// cuts large ones into several.
class Upload {
 public:
  explicit Upload(Client& client) : client_{client} {}

  void add_bytes(const std::string& path, std::string_view bytes);
  void add_file(const std::string& path, const std::filesystem::path& source);
  // Sends what is left.
  void flush();

 private:
  void begin(const std::string& path);
  void append(const std::string& path, std::string_view bytes);
  std::size_t room() const { return max_request_attachment_bytes - bytes_.size(); }

  Client& client_;
  Json files_ = Json::array();
  std::string bytes_;
  bool fresh_ = true;
};

// A request to judge this code, with further files beside it.
Request request_to_judge(std::string op, Json arguments, const Source& source);

// Judges `source` on what was uploaded. `options` has judge_job's `lang` or `file_name`, and any others.
Json judge_uploaded(Client& client, const Json& entry, std::string source, Json options);

}  // namespace judged::protocol
