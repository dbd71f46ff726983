#include "sandbox/filter.hpp"

#include <seccomp.h>
#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <set>
#include <system_error>

#include "base/file.hpp"
#include "base/text.hpp"
#include "sandbox/answered_calls.hpp"
#include "sandbox/memory_file.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox {
namespace {

// What the code in keeper/ asks for once it serves, down to a program's exec.
constexpr std::string_view keeper_calls =
    "brk capset chdir clock_gettime clock_nanosleep clone clone3 close close_range dup2 dup3 execve "
    "execveat exit exit_group fchdir fstat getdents64 getpid getrandom getrusage ioctl kill lseek madvise "
    "memfd_create "
    "mkdir mkdirat mmap mount munmap newfstatat openat openat2 poll ppoll prctl pread64 process_vm_writev "
    "read readlinkat "
    "recvmsg restart_syscall rt_sigprocmask sched_setaffinity seccomp sendfile sendmsg setresgid setresuid "
    "setsid signalfd4 socketpair symlink symlinkat sysinfo umask unlinkat wait4 write";

// Besides, below `full`.
constexpr std::string_view weaker_keeper_calls =
    "bind clock_getres connect fchmodat fcntl fstatfs getpgid landlock_restrict_self prlimit64 "
    "process_vm_readv readlink socket truncate utimensat";

// Below `full` these could reach the daemon's files or processes, or leave the count, and init answers none.
// So they fail whatever a runtime allows.
constexpr std::string_view unguarded_calls =
    "chown clone3 fchmodat2 fchown fchownat fremovexattr fsetxattr futimesat getxattr inotify_add_watch "
    "io_uring_setup ioprio_set lchown lgetxattr listxattr llistxattr lremovexattr lsetxattr memfd_create "
    "name_to_handle_at openat2 pidfd_open pidfd_send_signal removexattr sched_setaffinity sched_setattr "
    "sched_setparam sched_setscheduler setpriority setxattr shmget utime utimes";

// libseccomp has no way to write wire::answer_call, so this stands for it until the filter is exported.
constexpr std::uint32_t answer_placeholder = SCMP_ACT_TRAP;

void check(int result, const std::string& operation) {
  if (result < 0) throw std::system_error{-result, std::generic_category(), "seccomp: " + operation};
}

std::uint32_t action_for(Decision decision) {
  using Kind = Decision::Kind;
  if (decision.kind == Kind::fail) return SCMP_ACT_ERRNO(static_cast<unsigned>(decision.error));
  if (decision.kind == Kind::answer) return answer_placeholder;
  return decision.kind == Kind::allow ? SCMP_ACT_ALLOW : SCMP_ACT_NOTIFY;
}

// The test holds if any of these does.
std::vector<scmp_arg_cmp> comparisons_for(const ArgumentTest& test) {
  using Kind = ArgumentTest::Kind;
  if (test.kind == Kind::has_none_of) return {{test.index, SCMP_CMP_MASKED_EQ, test.value, 0}};
  if (test.kind == Kind::below || test.kind == Kind::above)
    return {{test.index, test.kind == Kind::below ? SCMP_CMP_LT : SCMP_CMP_GT, test.value, 0}};
  if (test.kind != Kind::has_any_of)
    return {{test.index, test.kind == Kind::equals ? SCMP_CMP_EQ : SCMP_CMP_NE, test.value, 0}};
  std::vector<scmp_arg_cmp> bits;
  for (std::uint64_t bit = 1; bit != 0; bit <<= 1U) {
    if ((test.value & bit) != 0) bits.push_back({test.index, SCMP_CMP_MASKED_EQ, bit, bit});
  }
  return bits;
}

std::vector<sock_filter> compile(const std::vector<CallRule>& rules, std::uint32_t otherwise) {
  const std::unique_ptr<void, decltype(&seccomp_release)> context{seccomp_init(otherwise), seccomp_release};
  if (!context || seccomp_api_get() < 5)
    throw std::runtime_error{"This kernel lacks seccomp filters with user notification (Linux 5.0)."};
  check(seccomp_attr_set(context.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS),
        "refuse foreign calls");
  check(seccomp_attr_set(context.get(), SCMP_FLTATR_CTL_OPTIMIZE, 2), "sort the filter as a tree");
  for (const CallRule& rule : rules) {
    const int number = seccomp_syscall_resolve_name(rule.call.c_str());
    const std::uint32_t action = action_for(rule.decision);
    if (number < 0 || action == otherwise) continue;
    const unsigned count = rule.only_if ? (rule.and_if ? 2 : 1) : 0;
    for (const scmp_arg_cmp& first : comparisons_for(rule.only_if.value_or(ArgumentTest{}))) {
      for (const scmp_arg_cmp& second : comparisons_for(rule.and_if.value_or(ArgumentTest{}))) {
        check(seccomp_rule_add_array(context.get(), action, number, count, std::array{first, second}.data()),
              "add a rule for " + rule.call);
      }
    }
  }
  const MemoryFile exported;
  check(seccomp_export_bpf(context.get(), exported.fd()), "export the filter");
  const std::string bytes = read_all(exported.reopen().get());
  std::vector<sock_filter> filter(bytes.size() / sizeof(sock_filter));
  std::memcpy(filter.data(), bytes.data(), bytes.size());
  wire::replace_result(filter, answer_placeholder, wire::answer_call);
  return filter;
}

// A sample could not be taken until it had ended.
bool is_advice_to_populate(const CallRule& rule) {
  return rule.call == "madvise" && rule.only_if &&
         (rule.only_if->value == MADV_POPULATE_READ || rule.only_if->value == MADV_POPULATE_WRITE);
}

// What becomes of a rule that allows a call, given what the kernel guards.
void add_guarded(CallRule rule, const Means& means, std::vector<CallRule>& rules) {
  static const Words unguarded = split(unguarded_calls);
  const AnsweredCall* answered = find_answered_call(seccomp_syscall_resolve_name(rule.call.c_str()));
  if (answered != nullptr && answered->is_needed_with(means)) {
    if (answered->kind == AnsweredCall::Kind::shared_mapping && !rule.only_if) {
      constexpr std::uint64_t flags = MAP_SHARED | MAP_POPULATE | MAP_LOCKED;
      rules.push_back({rule.call, {}, ArgumentTest{3, ArgumentTest::Kind::has_none_of, flags}});
      rule.only_if = {3, ArgumentTest::Kind::has_any_of, flags};
    }
    rule.decision = {Decision::Kind::answer};
  } else if (means.isolation != Isolation::full && std::ranges::count(unguarded, rule.call) > 0) {
    rule.decision = {Decision::Kind::fail, ENOSYS};
  } else if (!means.has_cgroups && is_advice_to_populate(rule)) {
    rule.decision = {Decision::Kind::fail, EINVAL};
  }
  rules.push_back(std::move(rule));
}

}  // namespace

std::vector<sock_filter> compile_filter(const std::vector<CallRule>& rules, Decision otherwise,
                                        const Means& means) {
  std::vector<CallRule> guarded;
  for (const CallRule& rule : rules) {
    rule.decision.kind == Decision::Kind::allow ? add_guarded(rule, means, guarded) : guarded.push_back(rule);
  }
  return compile(guarded, action_for(otherwise));
}

std::vector<sock_filter> compile_keeper_filter(const std::vector<CallRule>& rules, const Means& means) {
  const bool is_weaker = means.isolation != Isolation::full;
  const Words own =
      split(std::string{keeper_calls} + " " + std::string{is_weaker ? weaker_keeper_calls : ""});
  std::set<std::string> calls{own.begin(), own.end()};
  for (const CallRule& rule : rules) {
    if (rule.decision.kind == Decision::Kind::allow) calls.insert(rule.call);
  }
  std::vector<CallRule> allowed;
  if (is_weaker) {
    // A process may set the limits of any other that has its uid.
    calls.erase("prlimit64");
    allowed = {{"prlimit64", {}, ArgumentTest{0, ArgumentTest::Kind::equals, 0}},
               {"prlimit64", {Decision::Kind::fail, EPERM}, ArgumentTest{0, ArgumentTest::Kind::differs, 0}}};
  }
  for (const std::string& call : calls) allowed.push_back({call});
  // With no tracer this fails the call, and unlike an error it gives way to what a program's filter decides.
  return compile(allowed, SCMP_ACT_TRACE(0));
}

std::string system_call_name(int number) {
  const std::unique_ptr<char, decltype(&std::free)> name{
      seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number), std::free};
  return name ? name.get() : "number " + std::to_string(number);
}

}  // namespace judged::sandbox
