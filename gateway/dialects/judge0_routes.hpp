#pragma once

#include "gateway/api/dialect.hpp"
#include "gateway/dialects/judge0_codec.hpp"

// Judge0's routes, and what several of them need.
namespace judged::gateway::judge0 {

// Each without an edition's prefix.
std::vector<Route> creating_routes();
std::vector<Route> stored_routes();
std::vector<Route> describing_routes();

// With 400, in exactly these words.
[[noreturn]] inline void refuse(const std::string& message) { throw http::Rejection{400, message}; }
[[noreturn]] inline void not_found() { throw http::Rejection{404, "Not Found"}; }

// Each throws a Rejection.
View read_view(const Json& parameters);
void check_batch_size(std::size_t size);

// Nothing if it holds a string that is not UTF-8.
std::optional<std::string> as_utf8(const Json& reply);
std::string not_utf8_message(const std::string& subject);

}  // namespace judged::gateway::judge0
