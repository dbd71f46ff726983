#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/text.hpp"
#include "packages/staging.hpp"

namespace judged::ctl {

// Numbers within names count by their value, so that s2 comes before s10.
struct NaturalOrder {
  bool operator()(const std::string& first, const std::string& second) const;
};

struct HandedFile {
  std::filesystem::path shown;  // from the class's folder, with each archive as a folder
  std::filesystem::path real;
  Words parts;       // of its path within its student's work, without the marks of copies
  std::string fate;  // why it is not judged; empty while it may be
  bool is_litter{};  // left by a system or an editor
};

struct StudentsWork {
  std::string name;
  std::vector<HandedFile> files;
};

// What a class has handed in, by student. What it unpacks lasts as long as it does.
// No link is followed: it could lead to a classmate's answer.
class HandIn {
 public:
  struct Signs {
    std::function<bool(const std::string& name)>
        is_problem;  // of a folder's name, or a file's without its extension
    std::function<bool(const std::filesystem::path&)> is_source;
    bool is_one_assignment{};  // so a lone source is named after its student
  };

  HandIn(const std::filesystem::path& path, Signs signs);

  std::vector<StudentsWork> students;  // in the order of their names
  std::vector<HandedFile> unassigned;

 private:
  void gather(const std::filesystem::path& real, const std::filesystem::path& shown, const Words& parts,
              int archive_depth);
  void unpack(HandedFile archive, int archive_depth);
  bool is_wrapped(std::size_t depth) const;
  void assign_by_platform(std::size_t depth);
  void assign_by_folder(std::size_t depth);
  // The part of its path at `place` names the student, and perhaps the file as the student called it.
  void give(HandedFile file, std::size_t place, const std::string& name, const std::string& id,
            const std::string& own_name);

  Signs signs_;
  std::optional<packages::Staging> unpacked_;
  std::size_t archives_{};
  std::vector<HandedFile> files_;
  std::map<std::string, std::map<std::string, std::vector<HandedFile>>, NaturalOrder> by_name_and_id_;
};

}  // namespace judged::ctl
