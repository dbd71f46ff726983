#pragma once

#include "gateway/redis/client.hpp"

namespace judged::gateway {

// Throws std::invalid_argument if this Redis cannot hold jobs, and logs each way in which it may lose some.
// `key` is any of those that will be written.
void check_redis_fitness(Redis& redis, const std::string& key);

// How little of its maxmemory is left, or "" if enough is.
std::string redis_memory_shortage(Redis& redis);

}  // namespace judged::gateway
