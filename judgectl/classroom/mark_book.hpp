#pragma once

#include <map>

#include "judgectl/classroom/programs.hpp"
#include "model/result.hpp"

namespace judged::ctl {

struct Mark {
  std::string status{"missing"};    // or a verdict, "refused" or "ambiguous"
  std::optional<double> score = 0;  // none if the teacher must decide, or the judge failed
  std::filesystem::path file;
  std::string message;
  std::optional<Result> result;
};

struct Student {
  const StudentsWork* work{};
  std::map<std::string, Mark, NaturalOrder> marks;  // by problem

  const std::string& name() const { return work->name; }
  // None while one of the marks has no score.
  std::optional<double> total() const;
};

// Every student has a mark for each problem of the bank that any of them has worked on.
class MarkBook {
 public:
  // `problem` is the only assignment, if it is given.
  MarkBook(const std::filesystem::path& path, const std::optional<std::string>& problem,
           const std::string& socket);

  // Judges the answers.
  void fill();

  const std::vector<Student>& students() const { return students_; }
  const std::vector<HandedFile>& unassigned() const { return hand_in_->unassigned; }
  Words problems() const;

 private:
  struct Answer {
    Mark* mark{};
    std::string problem;
    std::vector<HandedFile*> files;
  };

  std::string socket_;
  HandIn::Signs signs_;
  std::optional<HandIn> hand_in_;
  std::vector<Student> students_;
  std::vector<Answer> answers_;
};

// What a student may read of these marks: no names, messages or data of hidden tests.
std::string feedback_for(const Student& student);

}  // namespace judged::ctl
