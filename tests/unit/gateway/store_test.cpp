#include "base/database.hpp"
#include "gateway/jobs/workers.hpp"
#include "gateway/outgoing/callbacks.hpp"
#include "gateway/store/shared_sync.hpp"
#include "gateway/store/sqlite_store.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/scratch.hpp"

using namespace judged::gateway;
using namespace std::chrono_literals;

namespace {

StoredJob job_named(const std::string& id, const std::string& finish_url = "") {
  return {.id = id, .type = oj_type, .request = "{}", .finish_url = finish_url};
}

StoredJob take_oj(JobStore& store) { return store.take(oj_type, {}).value_or(StoredJob{}); }

void run_through(JobStore& store, const StoredJob& job, const StoredResult& result = {.body = "1"}) {
  REQUIRE(store.add(job, ""));
  REQUIRE(store.finish(take_oj(store), result));
}

}  // namespace

TEST_CASE("jobs are taken in order, and finished once") {
  const Scratch folder;
  const auto store = open_sqlite_store(folder.path(), {.queued_jobs = 2});
  CHECK(store->add(job_named("a"), ""));
  CHECK(store->add(job_named("b"), ""));
  CHECK_FALSE(store->add(job_named("c"), ""));
  store->give_back(take_oj(*store));
  const StoredJob job = take_oj(*store);
  CHECK(job.id == "a");
  CHECK(store->finish(job, {.body = "1"}));
  CHECK_FALSE(store->finish(job, {.body = "2"}));
  store->give_back(job);
  CHECK(store->status("a").value_or(JobStatus{}).result == "1");
  CHECK(store->depth().waiting == 1);
  CHECK(store->add(job_named("c"), ""));
}

TEST_CASE("callers take turns, also after a restart") {
  const Scratch folder;
  auto store = open_sqlite_store(folder.path(), {});
  const auto add = [&](const std::string& ids) {
    for (const std::string& id : judged::split(ids)) REQUIRE(store->add(job_named(id), id.substr(0, 1)));
  };
  const auto take = [&](int count) {
    std::vector<std::string> ids;
    while (count-- > 0) {
      const StoredJob job = take_oj(*store);
      store->finish(job, {.body = "1"});
      ids.push_back(job.id);
    }
    return judged::join(ids, " ");
  };
  add("a1 a2 a3 a4 a5 a6");
  CHECK(take(2) == "a1 a2");
  add("b1 b2 b3 c1");
  CHECK(take(3) == "b1 c1 a3");
  store.reset();
  store = open_sqlite_store(folder.path(), {});
  add("d1");
  CHECK(take(6) == "b2 d1 a4 b3 a5 a6");
  add("a7 a8 a9 b4");
  store.reset();
  store = open_sqlite_store(folder.path(), {});
  add("a10 a11 b5");
  CHECK(take(7) == "b4 a7 b5 a8 a9 a10 a11");
}

TEST_CASE("the default workers stay within the connections that the daemon allows a user") {
  const auto counts = [](WorkerCounts given, std::size_t daemon_workers) {
    const WorkerCounts wanted = given.for_daemon_with(daemon_workers);
    return std::vector{wanted.oj_jobs, wanted.matches};
  };
  CHECK(counts({0, 0, 2}, 8) == std::vector<std::size_t>{16, 32});
  CHECK(counts({0, 0, 2}, 171) == std::vector<std::size_t>{256, 256});
  CHECK(counts({3, 5, 2}, 171) == std::vector<std::size_t>{3, 5});
}

TEST_CASE("only an unfinished job's state is at hand") {
  const Scratch folder;
  const auto store = open_sqlite_store(folder.path(), {});
  const auto state = [&] { return store->status_at_hand("a").value_or(JobStatus{}).state; };
  store->add(job_named("a"), "");
  CHECK(state() == "waiting");
  const StoredJob job = take_oj(*store);
  CHECK(state() == "active");
  store->finish(job, {.body = "1"});
  CHECK(state().empty());
}

TEST_CASE("one sync serves all commits before it, and a failed one is never forgotten") {
  const Scratch folder;
  judged::write_file(folder.path() / "log", "");
  SharedSync sync{folder.path() / "log"};
  const SharedSync::Ticket first = sync.note_commit();
  const SharedSync::Ticket second = sync.note_commit();
  CHECK_FALSE(sync.covers(first));
  sync.await(first);
  CHECK(sync.covers(second));
  CHECK_FALSE(sync.covers(sync.note_commit()));

  SharedSync unfit{"/dev/null"};
  CHECK_THROWS_AS(unfit.await(unfit.note_commit()), judged::StorageError);
  CHECK(unfit.failure().starts_with("/dev/null could not be synced"));
}

TEST_CASE("what a dead process had taken is taken again") {
  const Scratch folder;
  {
    const auto store = open_sqlite_store(folder.path(), {});
    CHECK_THROWS(open_sqlite_store(folder.path(), {}));
    run_through(*store, job_named("told", "http://a.test/"));
    CHECK(store->take_callback({}));
    store->add(job_named("begun"), "");
    take_oj(*store);
  }
  const auto store = open_sqlite_store(folder.path(), {});
  CHECK(take_oj(*store).interruptions == 1);
  store->settle_callback(store->take_callback({}).value_or(OwedCallback{}), 10ms);
  const OwedCallback again = store->take_callback({}).value_or(OwedCallback{});
  CHECK((again.job_id == "told" && again.failures == 1));
  store->settle_callback(again, std::nullopt);
  CHECK(store->depth().owed_callbacks == 0);
}

TEST_CASE("old results go, unless their callback is owed") {
  const Scratch folder;
  const auto store = open_sqlite_store(folder.path(), {.kept_results = 1});
  run_through(*store, job_named("owed", "http://a.test/"));
  for (const char* id : {"old", "newer", "newest"}) run_through(*store, job_named(id));
  CHECK(store->status("owed"));
  CHECK_FALSE(store->status("old"));
  CHECK(store->status("newest"));
}

TEST_CASE("globaldata expires") {
  const Scratch folder;
  run_through(*open_sqlite_store(folder.path(), {}), job_named("a"),
              {.body = "1", .globaldata = {{"bot", "x"}}});
  CHECK(open_sqlite_store(folder.path(), {})->globaldata("bot") == "x");
  CHECK(open_sqlite_store(folder.path(), {.globaldata_lifetime = 0s})->globaldata("bot").empty());
}

TEST_CASE("a newer schema is left alone") {
  const Scratch folder;
  judged::Database{folder.path() / "jobs.sqlite"}.run_script("PRAGMA user_version = 99");
  CHECK_THROWS(open_sqlite_store(folder.path(), {}));
}

TEST_CASE("a callback is retried quickly at first, and for about a day") {
  std::vector<std::chrono::seconds> delays;
  std::chrono::seconds total{};
  while (const auto delay = callback_retry_delay(static_cast<int>(delays.size())))
    total += delays.emplace_back(*delay);
  delays.resize(4);
  CHECK(delays == std::vector{1s, 2s, 4s, 60s});
  CHECK((total > 23h && total < 26h));
}
