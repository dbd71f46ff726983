#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "sandbox/isolation.hpp"
#include "sandbox/usage.hpp"

// The fixed-size messages among the daemon, the launcher and the sandboxes. Nothing here allocates or throws.
namespace judged::sandbox::wire {

// A list of strings, each ended by a zero byte.
template <std::size_t Capacity, std::size_t MaxCount>
struct Strings {
  std::size_t used{};
  std::size_t count{};
  std::array<char, Capacity> bytes{};

  [[nodiscard]] bool add(std::string_view text) {
    if (count == MaxCount || used + text.size() >= Capacity || text.find('\0') != text.npos) return false;
    used += text.copy(&bytes[used], text.size()) + 1;
    ++count;
    return true;
  }

  // Ends with a null pointer, as execve wants. Stays within the bytes, whatever a sender wrote.
  std::array<char*, MaxCount + 1> pointers() {
    std::array<char*, MaxCount + 1> list{};
    bytes.back() = '\0';
    for (std::size_t i = 0, at = 0; i < std::min(count, MaxCount) && at < Capacity; ++i) {
      list[i] = &bytes[at];
      at += std::string_view{list[i]}.size() + 1;
    }
    return list;
  }
};

inline constexpr std::size_t max_files = 16;
inline constexpr std::size_t max_descriptors = 2 * max_files + 5;
// The program holds the files that it is lent from this descriptor up.
inline constexpr int first_lent_descriptor = 100;

using Arguments = Strings<3072, 128>;
using FileNames = Strings<512, max_files>;

struct Filter {
  unsigned short length{};
  std::array<sock_filter, 1024> code{};
};

// A filter's result for a call that init answers. A plain SECCOMP_RET_USER_NOTIF has init end the run.
inline constexpr std::uint32_t answer_call = SECCOMP_RET_USER_NOTIF | 1U;

inline void replace_result(std::span<sock_filter> filter, std::uint32_t result, std::uint32_t replacement) {
  for (sock_filter& step : filter) {
    if (step.code == (BPF_RET | BPF_K) && step.k == result) step.k = replacement;
  }
}

// Daemon to launcher, with a socket. There a builder sends a Report with the top of an empty tmpfs, takes
// RootSteps, and sends a Report with the finished root's mount namespace.
struct RootRequest {
  char unused{};
};

// At `landlock` a root is a folder that the daemon makes: a skeleton, in which an empty file or folder with
// this bit of mode stands for the host's own of the same path.
inline constexpr unsigned stands_for_the_host = 01000;

// With a descriptor of what to mount at this place, or with none to finish.
struct RootStep {
  std::array<char, 4096> place{};
};

// Where the root of a waiting interpreter has the library that makes it wait.
inline constexpr const char* preload_library = "/judged-preload.so";

// What is the same for every run, and so is set while its sandbox is prepared.
struct CountingSettings {
  unsigned max_processes{};
  bool use_memory_peak{};
};

// Daemon to launcher, with the socket on which the new slot will take Start messages, and a root's mount
// namespace or skeleton.
struct SlotRequest {
  Bytes stack{};
  Bytes scratch{};
  CountingSettings counting;
  bool network{};  // then its first message is a Report with its tap device
  Arguments environment;
  Arguments interpreter;  // the command of a keeper that forks
  Strings<256, 1> script;
  Filter filter;
  Filter keeper_filter;
};

// Daemon to slot, with stdin, stdout, stderr, the executable if there is one, the files to lend,
// the files to place and the bundle if there is one.
struct Start {
  Limits limits{};
  int core{-1};
  bool has_executable{};
  bool has_bundle{};
  bool excuse_page_cache{};  // the run may be charged for reading the host's files
  Bytes file_allowance{};    // so much of `output_file` is not the program's memory
  Strings<256, 1> output_file;
  Arguments argv;
  FileNames lend;
  FileNames place;
  FileNames collect;
  FileNames pack_all_but;
};

// Each file of a bundle: this, then its name, then its content. The name of a folder ends in a slash.
struct BundleEntry {
  std::uint64_t name_size{};
  std::uint64_t size{};
};

// Daemon to slot, during a run. Messages are told apart by their sizes.
struct Control {
  enum class Action { kill, glance, pause, resume };  // glance and pause are answered with a Glance
  Action action{};
  Limits limits{};  // these two are for resume
  int core{-1};
};

// The answer to Start, with the files that were found and then any bundle. Also the launcher's word that it
// is ready, which at `landlock` comes with the folder for skeletons.
struct Report {
  std::array<char, 768> failure{};  // empty unless the set-up failed
  int error_number{};
  Usage usage{};
  std::array<bool, max_files> collected{};
  Means means{};  // the launcher's
};

struct Descriptors {
  std::size_t count{};
  std::array<int, max_descriptors> numbers{};

  void add(int fd) { numbers[count++] = fd; }
  void close_all();
};

bool send_bytes(int socket, std::span<const std::byte> bytes, const Descriptors& descriptors);
// Returns the message's size, 0 once the peer has gone, or -1.
long receive_bytes(int socket, std::span<std::byte> bytes, Descriptors& descriptors, int flags);

template <class Message>
bool send(int socket, const Message& message, const Descriptors& descriptors = {}) {
  return send_bytes(socket, std::as_bytes(std::span{&message, 1}), descriptors);
}

template <class Message>
long receive(int socket, Message& message, Descriptors& descriptors, int flags = 0) {
  return receive_bytes(socket, std::as_writable_bytes(std::span{&message, 1}), descriptors, flags);
}

void send_failure(int socket, std::string_view what, int error_number);

}  // namespace judged::sandbox::wire
