#pragma once

namespace judged {

// What a run can read that its author may not. Runs that differ in this share no file, as the kernel would
// carry word from one to the other through its pages, futexes and locks.
enum class Secrecy {
  open,  // nothing; or it is the problem's own program, which is trusted with the tests
  bank,  // the bank's hidden tests
  job,   // tests that a service has sent
};

}  // namespace judged
