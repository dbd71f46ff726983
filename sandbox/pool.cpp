#include "sandbox/pool.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <memory>
#include <system_error>

#include "base/file.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox {
namespace {

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("socketpair");
  return {Fd{ends[0]}, Fd{ends[1]}};
}

template <class List>
void add(List& list, const std::string& text) {
  if (!list.add(text))
    throw SetupError{"too many or too long arguments or file names, at " + text.substr(0, 80)};
}

void copy_filter(const std::vector<sock_filter>& filter, wire::Filter& copy) {
  if (filter.size() > copy.code.size()) throw SetupError{"the system call rules are too long"};
  std::ranges::copy(filter, copy.code.begin());
  copy.length = static_cast<unsigned short>(filter.size());
}

using Action = wire::Control::Action;

// If the run has ended, its report comes instead, and is left for wait().
std::optional<Glance> ask(int slot, Action action) {
  static_assert(sizeof(Glance) != sizeof(wire::Report));
  wire::send(slot, wire::Control{action});
  Glance glance;
  wire::Descriptors none;
  if (TEMP_FAILURE_RETRY(::recv(slot, nullptr, 0, MSG_PEEK | MSG_TRUNC)) != sizeof glance)
    return std::nullopt;
  wire::receive(slot, glance, none);
  return glance;
}

pid_t spawn_launcher(const Pool::Options& options, int socket) {
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, 3);
  posix_spawn_file_actions_addclosefrom_np(&files, 4);
  // A signal that the daemon ignores must not be ignored by submissions.
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  sigset_t all{};
  ::sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);

  std::array<std::string, 4> words{
      options.launcher, std::string{name_of(options.isolation)}, std::to_string(options.first_uid),
      options.isolation == Isolation::landlock ? options.scratch.native() : options.cgroup};
  const std::array<char*, 5> argv{words[0].data(), words[1].data(), words[2].data(), words[3].data()};
  const std::array<char*, 1> no_environment{};
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, argv[0], &files, &attributes, argv.data(), no_environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw SetupError{"start " + words[0] + ": " + std::generic_category().message(error)};
  return pid;
}

// Well past the memory limit, so that too large a local array runs into that limit and not off the stack. But
// each thread reserves as much, and the kernel refuses one mapping that is larger than the host's memory.
Bytes stack_size_for(Bytes memory) {
  static const auto host = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  return {std::max(std::bit_ceil(memory.count), std::bit_floor(std::min(host / 2, mebibytes(4096).count)))};
}

}  // namespace

wire::Report receive_report(int socket, wire::Descriptors& descriptors) {
  wire::Report report;
  if (wire::receive(socket, report, descriptors) != sizeof report)
    throw SetupError{"the sandbox's supervisor died"};
  if (report.failure[0] == '\0') return report;
  report.failure.back() = '\0';
  const int error = report.error_number;
  throw SetupError{report.failure.data() + (error == 0 ? "" : ": " + std::generic_category().message(error))};
}

Run::Run(Pool& pool, SlotKind kind, Fd slot, std::vector<std::string> collect)
    : pool_{&pool}, kind_{std::move(kind)}, slot_{std::move(slot)}, collect_{std::move(collect)} {}

void Run::kill() const { wire::send(slot_.get(), wire::Control{Action::kill}); }
std::optional<Glance> Run::glance() const { return ask(slot_.get(), Action::glance); }
std::optional<Glance> Run::pause() const { return ask(slot_.get(), Action::pause); }
void Run::resume(const Limits& limits, int core) const {
  wire::send(slot_.get(), wire::Control{Action::resume, limits, core});
}

RunResult Run::wait() {
  wire::Descriptors descriptors;
  const wire::Report report = receive_report(slot_.get(), descriptors);
  if (!kind_.first->network) pool_->return_slot(kind_, std::move(slot_));
  RunResult result{.usage = report.usage};
  std::size_t next = 0;
  for (std::size_t i = 0; i < collect_.size(); ++i) {
    if (report.collected[i]) result.files[collect_[i]] = Fd{descriptors.numbers[next++]};
  }
  if (next < descriptors.count) result.packed.reset(descriptors.numbers[next]);
  return result;
}

Pool::Pool(Options options) : options_{std::move(options)} {
  auto [ours, theirs] = socket_pair();
  launcher_pid_ = spawn_launcher(options_, theirs.get());
  theirs.reset();
  launcher_ = std::move(ours);
  try {
    wire::Descriptors folder;
    means_ = receive_report(launcher_.get(), folder).means;
    if (folder.count > 0) skeletons_.reset(folder.numbers[0]);
  } catch (...) {
    shut_down();
    throw;
  }
}

Pool::~Pool() { shut_down(); }

bool Pool::alive() const {
  pollfd launcher{launcher_.get(), POLLIN};
  return ::poll(&launcher, 1, 0) <= 0;
}

void Pool::shut_down() {
  ::shutdown(launcher_.get(), SHUT_RDWR);
  if (const pid_t pid = std::exchange(launcher_pid_, 0)) TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
}

Run Pool::start(const RunSpec& spec) {
  wire::Start start{.limits = spec.limits,
                    .core = spec.core,
                    .has_executable = spec.executable >= 0,
                    .has_bundle = spec.bundle >= 0,
                    .excuse_page_cache = spec.needs_peak && spec.profile->root->shows_host_files,
                    .file_allowance = spec.file_allowance};
  start.limits.memory.count += spec.file_allowance.count;
  add(start.output_file, spec.output_file);
  wire::Descriptors descriptors;
  for (const int stream : {spec.input, spec.output, spec.error}) descriptors.add(stream);
  if (start.has_executable) descriptors.add(spec.executable);
  for (const std::string& word : spec.argv) add(start.argv, word);
  for (const std::string& name : spec.collect) add(start.collect, name);
  for (const std::string& name : spec.pack_all_but) add(start.pack_all_but, name);
  for (const auto& [name, fd] : spec.lend) {
    add(start.lend, name);
    descriptors.add(fd);
  }
  for (const auto& [name, fd] : spec.place) {
    add(start.place, name);
    descriptors.add(fd);
  }

  if (start.has_bundle) descriptors.add(spec.bundle);

  const SlotKind kind{spec.profile, stack_size_for(start.limits.memory)};
  Fd slot = take_slot(kind);
  // A slot that failed has hung up, and wait() will read why.
  if (!wire::send(slot.get(), start, descriptors) && errno != EPIPE && errno != ECONNRESET)
    throw_errno("start a sandbox");
  if (spec.more_to_come && !spec.profile->network) add_spare(kind);
  Run run{*this, kind, std::move(slot), spec.collect};
  if (spec.profile->network) {
    receive_report(run.fd(), descriptors);
    run.tap_.reset(descriptors.numbers[0]);
  }
  return run;
}

Fd Pool::request_root() const {
  auto [ours, theirs] = socket_pair();
  if (!wire::send(launcher_.get(), wire::RootRequest{}, {1, {theirs.get()}}))
    throw SetupError{"the launcher has ended"};
  return std::move(ours);
}

std::deque<Fd>& Pool::idle_slots(const SlotKind& kind) {
  std::erase_if(idle_, [](const auto& entry) { return entry.second.profile.expired(); });
  IdleSlots& idle = idle_[{kind.first.get(), kind.second}];
  idle.profile = kind.first;
  return idle.slots;
}

Fd Pool::take_slot(const SlotKind& kind) {
  const std::lock_guard lock{mutex_};
  std::deque<Fd>& idle = idle_slots(kind);
  if (idle.empty()) idle.push_back(make_slot(kind));
  Fd slot = std::move(idle.front());
  idle.pop_front();
  return slot;
}

void Pool::add_spare(const SlotKind& kind) {
  const std::lock_guard lock{mutex_};
  if (std::deque<Fd>& idle = idle_slots(kind); idle.size() < options_.spare_slots)
    idle.push_back(make_slot(kind));
}

void Pool::end_idle_slots() {
  const std::lock_guard lock{mutex_};
  idle_.clear();
}

void Pool::return_slot(const SlotKind& kind, Fd slot) {
  const std::lock_guard lock{mutex_};
  idle_slots(kind).push_back(std::move(slot));
}

Fd Pool::make_slot(const SlotKind& kind) const {
  const auto& [profile, stack] = kind;
  const auto request = std::make_unique<wire::SlotRequest>();
  request->stack = stack;
  request->counting = {static_cast<unsigned>(options_.max_processes), options_.use_memory_peak};
  request->network = profile->network;
  // Above the memory limit, so that filling it is reported as using too much memory.
  request->scratch = {2 * stack.count};
  for (const std::string& variable : profile->environment) add(request->environment, variable);
  if (const auto& interpreter = profile->interpreter) {
    for (const std::string& word : interpreter->command) add(request->interpreter, word);
    add(request->script, interpreter->script);
  }
  copy_filter(profile->filter, request->filter);
  copy_filter(profile->keeper_filter, request->keeper_filter);

  auto [ours, theirs] = socket_pair();
  if (!wire::send(launcher_.get(), *request, {2, {theirs.get(), profile->root->entrance()}}))
    throw SetupError{"the launcher has ended"};
  return std::move(ours);
}

}  // namespace judged::sandbox
