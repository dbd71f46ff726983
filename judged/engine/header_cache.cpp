#include "judged/engine/header_cache.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "judged/engine/include_block.hpp"
#include "judged/languages/toolchain.hpp"

namespace judged {
namespace {

constexpr std::size_t max_wishes = 1024;
// Once the cache is half full, a header must save about what it costs to build.
constexpr int demand_when_crowded = 4;
// The ledger may share the disk.
constexpr Bytes disk_reserve = mebibytes(256);

Fd nameless_copy(int source, const std::filesystem::path& folder) {
  if (std::filesystem::space(folder).available < file_size(source) + disk_reserve.count) {
    throw std::runtime_error{folder.string() + " is short of space"};
  }
  std::string name = folder / "header-XXXXXX";
  const Fd copy{::mkostemp(name.data(), O_CLOEXEC)};
  if (!copy) throw_errno("create a file in " + folder.string());
  Fd read_only{::open(name.c_str(), O_RDONLY | O_CLOEXEC)};
  if (::unlink(name.c_str()) != 0 || !read_only || ::fchmod(copy.get(), 0444) != 0)
    throw_errno("prepare " + name);
  copy_all(source, copy.get());
  return read_only;
}

}  // namespace

HeaderCache::HeaderCache(const Executor& executor, std::filesystem::path folder, Bytes budget)
    : executor_{executor},
      folder_{std::move(folder)},
      headers_{budget, 256},
      builder_{[this](const std::stop_token& stop) { work(stop); }} {}

std::shared_ptr<const HeaderCache::Header> HeaderCache::find(const Build& build) {
  const Language& language = *build.language;
  if (headers_.budget() == Bytes{}) return nullptr;
  const std::string prefix = language.id + build.toolchain->stamp + "\n" + join(build.options, "\n") + "\n\n";
  Words texts;
  for (const std::string& name : leading_includes(build.source, language.precompile.headers)) {
    texts.push_back((texts.empty() ? "" : texts.back()) + "#include <" + name + ">\n");
  }
  for (auto text = texts.rbegin(); text != texts.rend(); ++text) {
    if (const auto header = headers_.find(prefix + *text)) return *header;
    if (text != texts.rbegin()) continue;
    const std::lock_guard lock{mutex_};
    if (wishes_.size() >= max_wishes) wishes_.clear();
    ++wishes_.try_emplace(prefix + *text, Wish{&language, build.toolchain, build.options, *text})
          .first->second.demand;
    wished_.notify_one();
  }
  return nullptr;
}

std::map<std::string, HeaderCache::Wish>::iterator HeaderCache::most_wanted() {
  const auto demand = [](const auto& entry) { return entry.second.failed ? 0 : entry.second.demand; };
  const auto best = std::ranges::max_element(wishes_, {}, demand);
  const int least = 2 * headers_.statistics().size.count < headers_.budget().count ? 1 : demand_when_crowded;
  return best != wishes_.end() && demand(*best) >= least ? best : wishes_.end();
}

void HeaderCache::work(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (wished_.wait(lock, stop, [this] { return most_wanted() != wishes_.end(); }) &&
         !stop.stop_requested()) {
    auto [key, wish] = std::pair<std::string, Wish>{*most_wanted()};
    lock.unlock();
    try {
      build(key, wish);
    } catch (const std::exception& error) {
      if (executor_.alive()) log::warn(std::string{"a header was not precompiled: "} + error.what());
      wish.failed = true;
    }
    lock.lock();
    wishes_.erase(key);
    if (wish.failed) wishes_[key] = wish;
  }
}

void HeaderCache::build(const std::string& key, const Wish& wish) {
  const ToolchainPointer toolchain = wish.toolchain.lock();
  if (!toolchain) return;
  const auto text = sandbox::MemoryFile::sealed(wish.text);
  const Fd built = executor_.precompile(*wish.language, *toolchain, text, wish.options);
  const Bytes size{file_size(built.get())};
  if (size > headers_.budget()) throw std::runtime_error{"it is larger than shortcuts.header_cache_mb"};
  headers_.put(key, std::make_shared<Header>(Header{nameless_copy(built.get(), folder_)}), size);
}

}  // namespace judged
