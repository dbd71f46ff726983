#pragma once

#include <linux/seccomp.h>

#include <array>
#include <span>

#include "sandbox/answered_calls.hpp"
#include "sandbox/keeper/path.hpp"
#include "sandbox/wire.hpp"

namespace judged::sandbox::keeper {

// A program's system call, which waits in the kernel for init's answer.
class HeldCall {
 public:
  using Arguments = std::array<std::uint64_t, 6>;

  explicit HeldCall(int listener) : listener_{listener} {}

  // Sets errno if it gives false.
  bool receive();
  // The kernel does not say which of the filter's results held the call, so this runs the filter again.
  bool is_to_be_answered(const wire::Filter& filter) const;

  int number() const { return call_.data.nr; }
  pid_t thread() const { return static_cast<pid_t>(call_.pid); }
  std::uint64_t argument(int index) const { return call_.data.args[index]; }
  int integer(int index) const { return static_cast<int>(argument(index)); }
  Arguments arguments() const;

  // The caller's memory, at the address in an argument. It can change at any time, so read it once.
  bool read(int index, std::span<char> bytes) const;
  bool read_text(int index, Path& text) const;
  bool write(int index, std::span<const char> bytes) const;

  // A result as the kernel's own are: an error is negative.
  void answer(long result) const;
  // The kernel makes the call. Only for a decision that has not looked at the caller's memory.
  void let_go_on() const;
  // Gives the caller a copy of a descriptor, under this number or any. Returns a result.
  long give(int descriptor, bool close_on_exec, int number = -1) const;

 private:
  int listener_;
  seccomp_notif call_{};
};

// Of a call that init has just made.
long result_of(long returned);

// The file that a call names, as its caller wrote it.
struct FileName {
  int folder{};  // a descriptor of the caller's, or AT_FDCWD
  Path path;     // empty for that descriptor's own file
  bool follows{};
  int error{};
};

FileName file_named_by(const HeldCall& call, const AnsweredCall& shape);
FileName new_name_given_by(const HeldCall& call, const AnsweredCall& shape);
// A link in /proc to the folder that the name starts from.
Path start_of(const FileName& name, pid_t thread);

// Makes a call of the kind `attributes` on this file, in place of the one that it names.
long change_attributes(const HeldCall& call, const AnsweredCall& shape, int file);

}  // namespace judged::sandbox::keeper
