#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/units.hpp"

// The kernel's small text files.
namespace judged::sandbox::keeper {

bool write_text(int directory, const char* name, std::string_view text);
bool write_number(int file, std::uint64_t number);

// The number after `key` at the start of a line, or with no key the file's first.
std::optional<std::uint64_t> read_number(int file, std::string_view key = {});

// The longest that any thread of this pid namespace has waited for a core, less what its siblings can
// account for out of the `run_cpu` that all of them used. So a program cannot raise it.
Micros longest_wait_for_core(Micros run_cpu);

Bytes own_anonymous_memory();

bool any_thread_is_busy();
void pin_every_thread(int core);

}  // namespace judged::sandbox::keeper
