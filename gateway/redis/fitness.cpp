#include "gateway/redis/fitness.hpp"

#include "base/log.hpp"

namespace judged::gateway {
namespace {

std::string value_in_info(const std::string& info, const std::string& name) {
  const std::size_t line = info.find("\n" + name + ":");
  if (line == std::string::npos) return "";
  const std::size_t start = line + name.size() + 2;
  return info.substr(start, info.find('\r', start) - start);
}

// Redis logs a script's writes as a transaction. At its next start it checks each transaction against the
// rights of the user `default`, even if that user is off, and drops those that fail without a word.
void warn_of_lossy_replay(Redis& redis, const std::string& key) {
  const std::string remedy = "Give Redis the two `user` lines of docs/cluster.md";
  const std::vector<RedisCommand> writes{
      {"HSET", key, "field", "1"}, {"XADD", key, "*", "field", "1"}, {"ZADD", key, "1", "member"}};
  try {
    for (const RedisCommand& write : writes) {
      RedisCommand question{"ACL", "DRYRUN", "default"};
      question.insert(question.end(), write.begin(), write.end());
      if (redis.call(question).text == "OK") continue;
      return log::warn(
          "Redis may lose accepted jobs when it restarts: it reloads them with the rights of its user "
          "`default`, who may not write them. " +
          remedy);
    }
  } catch (const RedisRefusal&) {
    log::warn(
        "cannot check that Redis keeps accepted jobs when it restarts, as ACL DRYRUN is refused. With a bare "
        "`user default off` it loses them. " +
        remedy);
  }
}

}  // namespace

void check_redis_fitness(Redis& redis, const std::string& key) {
  const std::string info = redis.call({"INFO"}).text;
  const auto value = [&](const std::string& name) { return value_in_info(info, name); };
  const auto refuse = [&](const std::string& fault) {
    throw std::invalid_argument{"--redis: " + redis.shown() + " " + fault};
  };
  if (const std::string version = value("redis_version"); !version.empty() && std::stoi(version) < 7)
    refuse("is Redis " + version + ". Use 7.0 or later");
  if (value("cluster_enabled") == "1") refuse("is in cluster mode. Use a single Redis");
  const std::string policy = value("maxmemory_policy");
  const bool is_unlimited = value("maxmemory") == "0";
  if (!is_unlimited && policy.starts_with("allkeys"))
    refuse("would evict jobs when it is full. Set its maxmemory-policy to noeviction");
  if (policy.starts_with("volatile"))
    log::warn("Redis has maxmemory-policy " + policy +
              ", so it evicts bots' globaldata when it is full. Set that to noeviction");
  if (is_unlimited)
    log::warn("Redis has no maxmemory, so nothing limits globaldata and results with owed callbacks");
  if (value("aof_enabled") == "0")
    return log::warn("Redis has appendonly off, so a crash of it loses accepted jobs");
  warn_of_lossy_replay(redis, key);
}

std::string redis_memory_shortage(Redis& redis) {
  const std::string info = redis.call({"INFO", "memory"}).text;
  const auto bytes = [&](const char* name) { return std::stoull("0" + value_in_info(info, name)); };
  const auto used = bytes("used_memory");
  const auto limit = bytes("maxmemory");
  if (limit == 0 || used < limit / 10 * 9) return "";
  return "Redis is nearly full: it uses " + std::to_string(used >> 20U) + " of " +
         std::to_string(limit >> 20U) + " MB.";
}

}  // namespace judged::gateway
