#include "sandbox/keeper/procfs.hpp"

#include <algorithm>
#include <cstdio>

namespace judged::sandbox::keeper {

bool write_text(int directory, const char* name, std::string_view text) {
  const Fd file{::openat(directory, name, O_WRONLY | O_CLOEXEC)};
  return file && ::write(file.get(), text.data(), text.size()) == static_cast<ssize_t>(text.size());
}

bool write_number(int file, std::uint64_t number) {
  std::array<char, 24> text{};
  const int size = std::snprintf(text.data(), text.size(), "%llu", static_cast<unsigned long long>(number));
  return ::write(file, text.data(), static_cast<std::size_t>(size)) == size;
}

KernelText::KernelText(int file) {
  const ssize_t count = ::pread(file, text_.data(), text_.size() - 1, 0);
  text_[static_cast<std::size_t>(std::max<ssize_t>(count, 0))] = '\0';
}

std::string_view KernelText::after(std::string_view key) const {
  std::string_view rest = text_.data();
  while (!rest.empty() && !rest.starts_with(key))
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  rest.remove_prefix(std::min(key.size(), rest.size()));
  return rest;
}

std::optional<std::uint64_t> KernelText::number(std::string_view key, int base) const {
  const std::string_view digits = after(key);
  return digits.empty() ? std::nullopt : std::optional{std::strtoull(digits.data(), nullptr, base)};
}

Fd open_about(pid_t id, std::string_view name) {
  return Fd{::open(Path{"/proc/", id, "/", name}.c_str(), O_RDONLY | O_CLOEXEC)};
}

}  // namespace judged::sandbox::keeper
