#pragma once

#include "sandbox/keeper/landlock/scratch.hpp"
#include "sandbox/keeper/landlock/view.hpp"

namespace judged::sandbox::keeper {

// At `landlock`. Landlock governs neither stat nor chmod, and gives a run no /tmp of its own. So init makes
// every call that names a file, but for execve and chdir, at the place that the name has in the run's view.
// Landlock holds init to the runtime's files and the slot's folder, and the program to reading them.
class Landlock final : public Confinement {
 public:
  explicit Landlock(const Slot& slot) : slot_{slot.landlock}, daemon_{slot.daemon} {}

  void prepare() override;
  void confine_program(const Channel& init) const override;
  int tmp() const override { return tmp_.get(); }
  Bytes file_bytes() override;
  long make_call(const HeldCall& call, const AnsweredCall& shape) override;

 private:
  bool owns(int file) const;
  long open(const HeldCall& call, const AnsweredCall& shape);
  long inspect(const HeldCall& call, const AnsweredCall& shape, const Place& place) const;
  long change_file(const HeldCall& call, const AnsweredCall& shape, const Place& place) const;
  long change_names(const HeldCall& call, const AnsweredCall& shape, const Place& place);
  long use_socket_address(const HeldCall& call);
  // A full disk is the host's failure, as a run's own files end it long before.
  long unless_disk_is_full(long result) const;

  const SlotLandlock& slot_;
  Channel daemon_;
  Fd tmp_;
  int names_{};  // that the run has made, less those that it has removed
  WrittenFiles written_;
};

}  // namespace judged::sandbox::keeper
