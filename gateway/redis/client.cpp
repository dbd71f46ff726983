#include "gateway/redis/client.hpp"

#include <fmt/format.h>
#include <hiredis/hiredis.h>
#include <openssl/evp.h>

#include <array>

#include "http/client.hpp"

namespace judged::gateway {
namespace {

constexpr std::chrono::seconds longest_redis_silence{5};
constexpr std::size_t max_idle_redis_connections = 8;

RedisReply copy_of_reply(const redisReply& reply) {
  if (reply.type == REDIS_REPLY_INTEGER) return {std::to_string(reply.integer)};
  RedisReply copy{reply.str == nullptr ? "" : std::string{reply.str, reply.len}};
  for (const redisReply* item : std::span{reply.element, reply.elements})
    copy.items.push_back(copy_of_reply(*item));
  return copy;
}

}  // namespace

// hiredis formats and parses. The transport is ours, since hiredis before 1.0 has no TLS.
class Redis::Connection {
 public:
  explicit Connection(const RedisAddress& address)
      : link_{{.secure = address.secure, .host = address.host, .port = address.port}, longest_redis_silence} {
    if (!reader_) throw std::bad_alloc{};
    if (!address.password.empty())
      call(address.user.empty() ? RedisCommand{"AUTH", address.password}
                                : RedisCommand{"AUTH", address.user, address.password});
    if (!address.database.empty()) call({"SELECT", address.database});
  }

  RedisReply call(const RedisCommand& command) {
    send(command);
    const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply{receive(), freeReplyObject};
    if (reply->type == REDIS_REPLY_ERROR) throw RedisRefusal{"Redis answered: " + copy_of_reply(*reply).text};
    return copy_of_reply(*reply);
  }

 private:
  void send(const RedisCommand& command) {
    std::vector<const char*> words;
    std::vector<std::size_t> sizes;
    for (const std::string_view word : command) {
      words.push_back(word.empty() ? "" : word.data());
      sizes.push_back(word.size());
    }
    char* bytes = nullptr;
    const auto size =
        redisFormatCommandArgv(&bytes, static_cast<int>(words.size()), words.data(), sizes.data());
    if (size < 0) throw std::bad_alloc{};
    const std::unique_ptr<char, decltype(&redisFreeCommand)> owner{bytes, redisFreeCommand};
    const std::string_view all{bytes, static_cast<std::size_t>(size)};
    constexpr std::size_t bytes_per_silence = 1U << 20U;
    for (std::size_t sent = 0; sent < all.size(); sent += bytes_per_silence)
      link_.write(all.substr(sent, bytes_per_silence));
  }

  redisReply* receive() {
    std::array<char, 1 << 16> buffer;
    void* reply = nullptr;
    std::size_t received = 0;
    while (reply == nullptr) {
      const std::size_t count = link_.read(buffer);
      received += count;
      if (count == 0) throw http::NetworkError{"it closed the connection"};
      if (redisReaderFeed(reader_.get(), buffer.data(), count) != REDIS_OK ||
          redisReaderGetReply(reader_.get(), &reply) != REDIS_OK)
        throw http::NetworkError{"it does not speak Redis's protocol"};
    }
    // The reader would keep its own copy of a large reply until the next one.
    if (redisReader* fresh = received > (1U << 20U) ? redisReaderCreate() : nullptr) reader_.reset(fresh);
    return static_cast<redisReply*>(reply);
  }

  http::ByteConnection link_;
  std::unique_ptr<redisReader, decltype(&redisReaderFree)> reader_{redisReaderCreate(), redisReaderFree};
};

RedisScript::RedisScript(std::string lua) : source{std::move(lua)} {
  std::array<unsigned char, 20> digest{};
  EVP_Digest(source.data(), source.size(), digest.data(), nullptr, EVP_sha1(), nullptr);
  sha1 = fmt::format("{:02x}", fmt::join(digest, ""));
}

Redis::Redis(RedisAddress address) : address_{std::move(address)} {
  try {
    call({"PING"});
  } catch (const RedisRefusal& refusal) {
    if (refusal.is("LOADING") || refusal.is("BUSY") || refusal.is("max number of clients")) throw;
    throw std::invalid_argument{std::string{refusal.what()} + " Check --redis and --redis-password-file"};
  } catch (const StoreUnavailable& fault) {
    throw StoreUnavailable{std::string{fault.what()} +
                           ". Check that it runs, and that --redis starts with rediss:// if it has TLS"};
  }
}

Redis::~Redis() = default;

RedisReply Redis::call(const RedisCommand& command) {
  std::unique_ptr<Connection> connection;
  if (const std::lock_guard lock{mutex_}; !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  for (bool may_be_stale = connection != nullptr;; may_be_stale = false) {
    try {
      if (!may_be_stale) connection = std::make_unique<Connection>(address_);
      RedisReply reply = connection->call(command);
      const std::lock_guard lock{mutex_};
      if (idle_.size() < max_idle_redis_connections) idle_.push_back(std::move(connection));
      return reply;
    } catch (const http::NetworkError& fault) {
      const std::lock_guard lock{mutex_};
      idle_.clear();
      if (!may_be_stale) throw StoreUnavailable{"cannot reach Redis at " + shown() + ": " + fault.what()};
    }
  }
}

RedisReply Redis::run(const RedisScript& script, const RedisCommand& keys, const RedisCommand& arguments) {
  const std::string key_count = std::to_string(keys.size());
  RedisCommand command{"EVALSHA", script.sha1, key_count};
  command.insert(command.end(), keys.begin(), keys.end());
  command.insert(command.end(), arguments.begin(), arguments.end());
  try {
    return call(command);
  } catch (const RedisRefusal& refusal) {
    if (!refusal.is("NOSCRIPT")) throw;
  }
  command[0] = "EVAL";
  command[1] = script.source;
  return call(command);
}

}  // namespace judged::gateway
