#pragma once

#include <csetjmp>

#include "sandbox/keeper/keeper.hpp"
#include "sandbox/keeper/warm_pages.hpp"

namespace judged::sandbox::keeper {

// What a fork of an interpreter needs in order to carry on as that interpreter.
struct Interpreter {
  std::jmp_buf resume{};
  int* thread_id{};  // where libc keeps it
  WarmPages pages;
  Bytes shared_memory{};  // if its forks do not copy those pages
};

struct Keeper {
  Slot& slot;
  Interpreter* interpreter{};  // null if programs are executed

  Bytes shared_memory() const { return interpreter != nullptr ? interpreter->shared_memory : Bytes{}; }
};

// The life of a run's init. Returns 0 if the slot can serve another run.
int run_init(const Keeper& keeper);

}  // namespace judged::sandbox::keeper
