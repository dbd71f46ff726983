#include "gateway/neuro_oj/lists.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "gateway/host/pause.hpp"

namespace judged::gateway {
namespace {

constexpr int spool_format = 1;

// KEYS are pairs of a task list and its claims. No blocking command can wait on several and also claim.
constexpr const char* noj_claim_lua = R"(
for index = 1, #KEYS, 2 do
  local task = redis.call('RPOPLPUSH', KEYS[index], KEYS[index + 1])
  if task then return {KEYS[index], task} end
end)";

// Moves the claim ARGV[1] with the command ARGV[2], unless the site has taken it back.
constexpr const char* noj_move_lua = R"(
if redis.call('LREM', KEYS[1], 1, ARGV[1]) == 1 then redis.call(ARGV[2], KEYS[2], ARGV[1]) end)";

constexpr const char* noj_result_lua = R"(
redis.call('LPUSH', KEYS[2], ARGV[2])
redis.call('LREM', KEYS[1], 1, ARGV[1]))";

std::string claims_of(const std::string& list) { return list + ":processing"; }

// Null if it is damaged.
Json spooled_in(const std::filesystem::path& file) try {
  return parse_json(read_file(file), max_request_values);
} catch (const BadJson&) {
  return nullptr;
}

}  // namespace

NojLists::NojLists(Redis& redis, NojListNames names, std::filesystem::path spool)
    : redis_{redis}, names_{std::move(names)}, spool_{std::move(spool)} {
  std::filesystem::create_directories(spool_);
}

std::optional<NojClaim> NojLists::claim() {
  // 4:2:1. The old list, which has no suffix, shares the turns of the medium one.
  static constexpr std::array turns{":high", ":medium", ":high", ":low", ":high", ":medium", ":high"};
  static const RedisScript script{noj_claim_lua};
  const std::size_t turn = claims_;
  const std::string favoured = turns.at(turn % turns.size());
  std::vector<std::string> suffixes{favoured, ":high", ":medium", "", ":low"};
  if (favoured == ":medium") suffixes.insert(suffixes.begin() + (turn / turns.size() % 2 == 0 ? 1 : 0), "");
  std::vector<std::string> keys;
  for (const std::string& suffix : suffixes) {
    const std::string list = names_.tasks + suffix;
    if (std::ranges::count(keys, list) == 0) keys.insert(keys.end(), {list, claims_of(list)});
  }
  RedisReply found = redis_.run(script, {keys.begin(), keys.end()}, {});
  if (found.items.empty()) return std::nullopt;
  ++claims_;
  return NojClaim{found.items.at(0).text, std::move(found.items.at(1).text)};
}

void NojLists::give_back(const NojClaim& claim) {
  redis_.run(RedisScript{noj_move_lua}, {claims_of(claim.list), claim.list}, {claim.task, "RPUSH"});
}

void NojLists::bury(const NojClaim& claim, const std::string& why) {
  log::warn("a task that is not JSON with a submission_id goes to " + claim.list + ":dead: " + why);
  redis_.run(RedisScript{noj_move_lua}, {claims_of(claim.list), claim.list + ":dead"}, {claim.task, "LPUSH"});
}

void NojLists::push_result(const NojClaim& claim, const std::string& result) {
  static const RedisScript script{noj_result_lua};
  redis_.run(script, {claims_of(claim.list), names_.results}, {claim.task, result});
}

void NojLists::deliver(const NojClaim& claim, const std::string& result, const std::stop_token& stop) {
  constexpr int all_tries = 3;
  for (int tries = 1;; ++tries) {
    try {
      return push_result(claim, result);
    } catch (const StoreUnavailable& fault) {
      if (tries == all_tries || stop.stop_requested()) {
        log::warn("a result waits in " + spool_.string() + ": " + fault.what());
        break;
      }
    }
    pause(std::chrono::seconds{tries}, stop);
  }
  const std::string name = spool_ / random_token();
  const Fd file = open_file(name, O_WRONLY | O_CREAT | O_EXCL, 0600);
  write_all(
      file.get(),
      to_text({{"format", spool_format}, {"list", claim.list}, {"task", claim.task}, {"result", result}}));
  if (::fsync(file.get()) != 0) throw_errno("write " + name);
  std::filesystem::rename(name, name + ".json");
}

void NojLists::deliver_spooled() {
  for (const auto& file : std::filesystem::directory_iterator{spool_}) {
    if (file.path().extension() != ".json") continue;
    const Json kept = spooled_in(file.path());
    if (!kept.is_object() || kept.value("format", 0) != spool_format) {
      log::warn(file.path().string() +
                " is damaged or from a newer judge-gateway, and is renamed to .unread");
      std::filesystem::rename(file.path(), file.path().string() + ".unread");
      continue;
    }
    push_result({kept.at("list"), kept.at("task")}, kept.at("result"));
    std::filesystem::remove(file.path());
  }
}

}  // namespace judged::gateway
