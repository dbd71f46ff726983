#pragma once

#include <string>
#include <vector>

#include "gateway/neuro_oj/lists.hpp"
#include "gateway/store/job_store.hpp"
#include "protocol/default_paths.hpp"
#include "protocol/limits.hpp"

namespace judged::gateway {

// The command line, as docs/gateway.md describes it.
struct Settings {
  std::string socket = protocol::socket_to_connect_to();
  std::string listen = "127.0.0.1:3001";
  bool or_any_port{};
  int ready_fd = -1;
  std::string state;
  std::string token_file;
  std::string tls_certificate;
  std::string tls_key;
  std::vector<std::string> cors_origins;
  std::size_t rate_limit{};
  std::vector<std::string> allowed_callbacks;
  std::string callback_token_file;
  std::size_t jobs{};
  std::size_t matches{};
  std::int64_t match_seconds = 300;
  std::int64_t max_run_seconds = 300;
  std::size_t max_memory_mb = 4096;
  std::size_t max_output_mb = 16;
  std::vector<std::string> defaults;
  std::int64_t outage_seconds = 30;
  std::string judge0_user_file;
  bool judge0_delete{};
  StoreLimits store;
  std::string otlp_url;
  std::string llm_url;
  std::string llm_key_file;
  std::string redis;
  std::string redis_password_file;
  std::int64_t claim_seconds = 20;
  std::int64_t drain_seconds = 60;
  bool noj_queue{};
  NojListNames noj_lists;
};

// Returns after SIGTERM or SIGINT. Throws std::invalid_argument for a bad setting.
void serve(const Settings& settings);

}  // namespace judged::gateway
