#include "gateway/cluster/shared_queue.hpp"

#include <algorithm>
#include <deque>
#include <sstream>

#include "base/log.hpp"
#include "base/time.hpp"
#include "gateway/redis/fitness.hpp"
#include "queue_script.hpp"

namespace judged::gateway {
namespace {

// Its number changes when older nodes could no longer share the keys.
const std::string cluster_key_prefix = "judged:v1:";
constexpr const char* consumer_group = "nodes";
constexpr int claim_times_until_forgotten = 30;

std::string millis_text(Micros duration) {
  return std::to_string(std::chrono::ceil<std::chrono::milliseconds>(duration).count());
}

std::string stream_key(const std::string& type) { return cluster_key_prefix + "queue:" + type; }

std::vector<std::string> texts_in(const RedisReply& list) {
  std::vector<std::string> texts;
  texts.reserve(list.items.size());
  for (const RedisReply& item : list.items) texts.push_back(item.text);
  return texts;
}

std::optional<StoredJob> job_handed_over(RedisReply reply, const std::string& type) {
  if (reply.items.empty()) return std::nullopt;
  const auto text = [&](std::size_t index) { return std::move(reply.items.at(index).text); };
  return StoredJob{.id = text(0),
                   .type = type,
                   .request = text(2),
                   .correlation = {text(3), text(4), text(5)},
                   .finish_url = text(6),
                   .accepted_at = Micros{reply.items.at(7).number()},
                   .interruptions = static_cast<int>(reply.items.at(1).number())};
}

}  // namespace

SharedQueue::SharedQueue(Redis& redis, std::string node, const StoreLimits& limits, Millis claim_time)
    : redis_{redis},
      node_{std::move(node)},
      limits_{limits},
      claim_time_{claim_time},
      adding_{std::string{"#!lua\n"} + queue_script},
      working_{std::string{"#!lua flags=allow-oom\n"} + queue_script} {
  check_redis_fitness(redis_, cluster_key_prefix + "totals");
  // While there is room: a full Redis refuses to create a group.
  for (const std::string& type : job_types)
    with_group(type, [&] { return redis_.call({"XPENDING", stream_key(type), consumer_group}); });
  had_groups_ = true;
}

RedisReply SharedQueue::step(const RedisCommand& arguments) {
  return redis_.run(working_, {cluster_key_prefix}, arguments);
}

RedisReply SharedQueue::with_group(const std::string& type, const std::function<RedisReply()>& ask) {
  try {
    return ask();
  } catch (const RedisRefusal& refusal) {
    if (!refusal.is("NOGROUP") && !refusal.is("UNBLOCKED")) throw;
  }
  try {
    redis_.call({"XGROUP", "CREATE", stream_key(type), consumer_group, "0", "MKSTREAM"});
    if (had_groups_) log::warn("Redis has lost the queue of " + type + " jobs, with any that were in it");
  } catch (const RedisRefusal& refusal) {
    if (!refusal.is("BUSYGROUP")) throw;
  }
  return {};
}

bool SharedQueue::add_all(std::span<const StoredJob> jobs, const std::string& caller) {
  std::deque<std::string> numbers;
  const auto text = [&](auto number) -> std::string_view {
    return numbers.emplace_back(std::to_string(number));
  };
  RedisCommand arguments{"add", jobs.front().type, caller, text(limits_.queued_jobs),
                         text(limits_.queued_bytes())};
  for (const StoredJob& job : jobs) {
    const Correlation& link = job.correlation;
    arguments.insert(arguments.end(),
                     {job.id, job.request, link.request_id, link.traceparent, link.tracestate, job.finish_url,
                      text(job.accepted_at.count()), job.awaited ? node_ : std::string_view{""}});
  }
  return redis_.run(adding_, {cluster_key_prefix}, arguments).number() == 1;
}

std::optional<StoredJob> SharedQueue::read(const std::string& type, Millis wait) {
  const RedisReply streams = with_group(type, [&] {
    return redis_.call({"XREADGROUP", "GROUP", consumer_group, node_, "COUNT", "1", "BLOCK",
                        millis_text(wait), "STREAMS", stream_key(type), ">"});
  });
  if (streams.items.empty()) return std::nullopt;
  const std::vector<RedisReply>& entry = streams.items.at(0).items.at(1).items.at(0).items;
  return job_handed_over(step({"begin", node_, type, entry.at(0).text, entry.at(1).items.at(1).text}), type);
}

std::optional<StoredJob> SharedQueue::claim(const std::string& type, int most_interruptions) {
  const auto ask = [&] {
    return step({"claim", node_, type, millis_text(claim_time_), millis_text(claim_time_ / 10),
                 std::to_string(most_interruptions)});
  };
  return job_handed_over(with_group(type, ask), type);
}

void SharedQueue::give_back(const StoredJob& job) {
  step({"give_back", node_, job.id, std::to_string(job.interruptions)});
}

bool SharedQueue::finish(const StoredJob& job, const StoredResult& result, bool keep_callback) {
  const std::vector<std::string> numbers{
      std::to_string(time_now().count()), millis_text(keep_callback ? claim_time_ : Millis{}),
      std::to_string(limits_.kept_results), std::to_string(limits_.kept_result_bytes()),
      millis_text(limits_.globaldata_lifetime)};
  RedisCommand arguments{"finish", node_, job.id, result.body, result.failed_reason};
  arguments.insert(arguments.end(), numbers.begin(), numbers.end());
  for (const auto& [bot_id, value] : result.globaldata) arguments.insert(arguments.end(), {bot_id, value});
  return step(arguments).number() == 1;
}

bool SharedQueue::remove(const std::string& id, JobStage stage) {
  return step({"remove", id, stage == JobStage::waiting ? "waiting" : "finished"}).number() == 1;
}

std::vector<std::string> SharedQueue::ended_elsewhere(Millis wait) {
  const RedisReply popped = redis_.call({"BLMPOP", std::to_string(to_seconds(wait)), "1",
                                         cluster_key_prefix + "ended:" + node_, "LEFT", "COUNT", "1000"});
  return popped.items.empty() ? std::vector<std::string>{} : texts_in(popped.items.at(1));
}

std::optional<OwedCallback> SharedQueue::take_callback() {
  const std::vector<RedisReply> owed = step({"take_callback", millis_text(claim_time_)}).items;
  if (owed.empty()) return std::nullopt;
  return OwedCallback{owed.at(0).text,
                      owed.at(1).text,
                      {owed.at(2).text, owed.at(3).text, owed.at(4).text},
                      static_cast<int>(owed.at(5).number())};
}

void SharedQueue::settle_callback(const OwedCallback& callback, std::optional<Micros> retry_after) {
  if (retry_after) {
    step({"delay_callback", callback.job_id, millis_text(*retry_after),
          std::to_string(callback.failures + 1)});
  } else {
    step({"end_callback", callback.job_id, std::to_string(limits_.kept_results),
          std::to_string(limits_.kept_result_bytes())});
  }
}

void SharedQueue::heartbeat(const NodeLoad& load, const std::vector<std::string>& jobs,
                            const std::vector<std::string>& callbacks) {
  std::ostringstream told;
  told << load.workers << ' ' << load.active << ' ' << load.draining;
  const std::vector<std::string> values{told.str(), millis_text(claim_time_),
                                        millis_text(claim_times_until_forgotten * claim_time_),
                                        std::to_string(jobs.size())};
  RedisCommand arguments{"heartbeat", node_};
  for (const auto* part : {&values, &jobs, &callbacks})
    arguments.insert(arguments.end(), part->begin(), part->end());
  step(arguments);
}

void SharedQueue::leave(const std::vector<std::string>& unsent_callbacks) {
  RedisCommand arguments{"leave", node_};
  arguments.insert(arguments.end(), unsent_callbacks.begin(), unsent_callbacks.end());
  step(arguments);
}

std::optional<JobStatus> SharedQueue::status(const std::string& id) {
  const std::string key = cluster_key_prefix + "job:" + id;
  RedisCommand command{"HMGET", key, "type", "state", "finished_at", "failed_reason", "result"};
  const bool with_request = id.starts_with(judge0_id_prefix);
  if (with_request) command.emplace_back("request");
  std::vector<RedisReply> job = redis_.call(command).items;
  if (job.at(0).text.empty()) return std::nullopt;
  return JobStatus{job.at(0).text,
                   job.at(1).text,
                   Micros{job.at(2).number()},
                   job.at(3).text,
                   std::move(job.at(4).text),
                   with_request ? std::move(job.at(5).text) : ""};
}

JobPage SharedQueue::submissions(std::size_t skipped, std::size_t most) {
  const RedisReply page = step({"submissions", std::to_string(skipped), std::to_string(skipped + most - 1)});
  return {texts_in(page.items.at(1)), page.items.at(0).count()};
}

std::string SharedQueue::globaldata(const std::string& bot_id) {
  return redis_.call({"GET", cluster_key_prefix + "globaldata:" + bot_id}).text;
}

QueueDepth SharedQueue::depth() {
  const std::vector<RedisReply> counts = step({"depth"}).items;
  return {counts.at(0).count(), counts.at(1).count(), counts.at(2).count()};
}

std::vector<NodeStatus> SharedQueue::nodes() {
  std::vector<NodeStatus> all;
  for (const RedisReply& told : step({"nodes"}).items) {
    NodeStatus node{.name = told.items.at(0).text, .silence = Millis{told.items.at(1).number()}};
    node.lost = node.silence >= claim_time_;
    std::istringstream{told.items.at(2).text} >> node.load.workers >> node.load.active >> node.load.draining;
    all.push_back(std::move(node));
  }
  std::ranges::sort(all, {}, &NodeStatus::name);
  return all;
}

}  // namespace judged::gateway
