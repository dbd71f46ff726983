#pragma once

#include "sandbox/keeper/held_call.hpp"
#include "sandbox/keeper/keeper.hpp"

namespace judged::sandbox::keeper {

inline constexpr int most_files = 4096;

// How one run is kept from the host's files.
class Confinement {
 public:
  // Makes the run's empty folders, and enters /workspace.
  virtual void prepare() = 0;
  // In the program's process, before its filter.
  virtual void confine_program(const Channel& init) const = 0;
  // A descriptor of the run's /tmp.
  virtual int tmp() const = 0;
  // The room that the run's files take. Only samples ask.
  virtual Bytes file_bytes() = 0;
  // The result of a call about a file.
  virtual long make_call(const HeldCall& call, const AnsweredCall& shape) = 0;

 protected:
  ~Confinement() = default;
};

}  // namespace judged::sandbox::keeper
