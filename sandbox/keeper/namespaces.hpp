#pragma once

#include "base/fd.hpp"
#include "sandbox/keeper/confinement.hpp"

namespace judged::sandbox::keeper {

// At `full` and `user`: the run has a mount namespace, with a tmpfs of its own.
class Namespaces final : public Confinement {
 public:
  explicit Namespaces(const Slot& slot) : slot_{slot}, daemon_{slot.daemon} {}

  void prepare() override;
  void confine_program(const Channel& init) const override;
  int tmp() const override { return tmp_.get(); }
  Bytes file_bytes() override;
  long make_call(const HeldCall& call, const AnsweredCall& shape) override;

 private:
  const Slot& slot_;
  Channel daemon_;
  Fd tmp_;
};

}  // namespace judged::sandbox::keeper
