#include "judgectl/benchmarks/record_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/file.hpp"
#include "base/raw_json.hpp"
#include "base/text.hpp"
#include "judgectl/cli/errors.hpp"
#include "packages/interruption.hpp"

namespace judged::ctl {
namespace {

constexpr std::size_t record_block_bytes = 1 << 16;
constexpr std::size_t max_record_bytes = 1 << 30;
constexpr std::uint64_t max_record_copy_bytes = 32ULL << 30U;

Fd nameless_file() {
  std::string pattern = std::filesystem::temp_directory_path() / "judgectl-XXXXXX";
  Fd file{::mkostemp(pattern.data(), O_CLOEXEC)};
  if (!file) throw_errno("create " + pattern);
  ::unlink(pattern.c_str());
  return file;
}

Refusal cannot_decompress(const std::string& path, const BadArchive& fault) {
  return {"bad_input",
          path + " cannot be read to its end (" + fault.what() + "). Copy or download it again."};
}

}  // namespace

RecordFile::RecordFile(std::string path) : path_{std::move(path)}, original_{open_file(path_)} {
  if (std::filesystem::is_directory(path_)) {
    gather_folder();
    rewind();
    return;
  }
  try {
    ArchiveReader unpacker{original_.get(), ArchiveReader::Format::stream};
    if (unpacker.is_compressed() || !std::filesystem::is_regular_file(path_)) copy_ = nameless_file();
    if (unpacker.next() && copy_) unpacker_ = std::move(unpacker);
  } catch (const BadArchive& fault) {
    throw cannot_decompress(path_, fault);
  }
  rewind();
}

void RecordFile::gather_folder() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{path_}) {
    const std::string name = entry.path().string();
    const bool is_json = name.ends_with(".json") || name.ends_with(".json.gz");
    if (is_json && !name.ends_with(".results.json") && !name.ends_with(".results.json.gz") &&
        entry.is_regular_file())
      names.insert(name);
  }
  copy_ = nameless_file();
  for (const std::string& name : names) {
    files_by_offset_[copied_] = name;
    RecordFile file{name};
    while (const auto record = file.next()) {
      write_all(copy_.get(), record->text);
      copied_ += record->text.size();
    }
  }
}

void RecordFile::rewind() {
  buffer_.clear();
  buffer_offset_ = position_ = 0;
  in_list_ = false;
  read_more();
  if (buffer_.starts_with("\uFEFF")) position_ = 3;
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF"))
    refuse("it is UTF-16; save it as UTF-8");
  if (buffer_.starts_with("PAR1")) {
    const std::string converted = std::filesystem::path{path_}.replace_extension(".jsonl");
    throw Refusal{"bad_input", fmt::format("{} is Parquet. Convert it first: {} > {}", path_,
                                           shell_words({"judged-parquet", path_}), shell_words({converted}))};
  }
}

std::optional<RecordFile::Record> RecordFile::next() {
  packages::check_for_stop();
  if (!reach_record()) return std::nullopt;
  try {
    std::optional<std::size_t> length;
    while (!(length = raw_json::value_length(unread()))) {
      if (unread().size() >= max_record_bytes) refuse("the object that starts here is larger than 1 GiB");
      if (!read_more()) refuse("the object that starts here never ends");
    }
    const Record record{{buffer_offset_ + position_, *length}, unread().substr(0, *length)};
    position_ += *length;
    return record;
  } catch (const raw_json::Malformed& error) {
    refuse(error.what());
  }
}

bool RecordFile::reach_record() {
  for (; skip_blanks(); ++position_) {
    const char byte = buffer_[position_];
    if (byte == '{') return true;
    if (byte == (in_list_ ? ']' : '[')) {
      in_list_ = !in_list_;
    } else if (byte != ',') {
      refuse("a JSON object was expected, not " + in_quotes(unread().substr(0, unread().find('\n'))));
    }
  }
  if (in_list_) refuse("the list has no closing bracket, so the file may be cut short");
  return false;
}

bool RecordFile::skip_blanks() {
  do {
    position_ = std::min(buffer_.size(), buffer_.find_first_not_of(" \t\r\n", position_));
  } while (position_ == buffer_.size() && read_more());
  return position_ < buffer_.size();
}

// Doubles what is unread, so that scanning a long record again and again stays linear.
bool RecordFile::read_more() {
  buffer_.erase(0, position_);
  buffer_offset_ += std::exchange(position_, 0);
  const std::size_t kept = buffer_.size();
  const std::uint64_t wanted_end = buffer_offset_ + kept + std::max(kept, record_block_bytes);
  unpack_up_to(wanted_end);
  const std::uint64_t file_end = file_size(copy_ ? copy_.get() : original_.get());
  buffer_.resize(std::clamp(file_end, buffer_offset_ + kept, wanted_end) - buffer_offset_);
  buffer_.resize(kept + read_at(buffer_offset_ + kept, &buffer_[kept], buffer_.size() - kept));
  return buffer_.size() > kept;
}

void RecordFile::unpack_up_to(std::uint64_t offset) try {
  std::array<char, record_block_bytes> block;
  while (unpacker_ && copied_ < offset) {
    const std::size_t count = unpacker_->read(block);
    if (count == 0) unpacker_.reset();
    if ((copied_ += count) > max_record_copy_bytes)
      throw Refusal{"too_large", path_ + " unpacks to more than 32 GiB. Give it as a plain file."};
    write_all(copy_.get(), {block.data(), count});
  }
} catch (const BadArchive& fault) {
  throw cannot_decompress(path_, fault);
}

std::size_t RecordFile::read_at(std::uint64_t offset, char* into, std::size_t count) const {
  const int file = copy_ ? copy_.get() : original_.get();
  const ssize_t got = TEMP_FAILURE_RETRY(::pread(file, into, count, static_cast<off_t>(offset)));
  if (got < 0) throw_errno("read " + path_);
  return static_cast<std::size_t>(got);
}

std::string RecordFile::text_at(Extent extent) const {
  std::string text(extent.size, '\0');
  if (read_at(extent.offset, text.data(), text.size()) != text.size())
    throw Refusal{"bad_input", path_ + " has changed while it was being read. Try again."};
  return text;
}

std::string RecordFile::place_of(std::uint64_t offset) const {
  if (!files_by_offset_.empty()) return std::prev(files_by_offset_.upper_bound(offset))->second;
  std::int64_t line = 1;
  for (std::uint64_t at = 0; at < offset; at += record_block_bytes)
    line += std::ranges::count(text_at({at, std::min(record_block_bytes, offset - at)}), '\n');
  return fmt::format("{}, line {}", path_, line);
}

void RecordFile::refuse(const std::string& fault) const {
  throw Refusal{"bad_input", place_of(buffer_offset_ + position_) + ": " + fault + "."};
}

}  // namespace judged::ctl
