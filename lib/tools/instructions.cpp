#include "tools/catalog.hpp"

namespace judged::tools {
namespace {

constexpr const char* listing =
    "This server judges solutions to programming problems.\n"
    "1. list_problems gives the problem ids, their limits and their languages.\n"
    "2. get_problem with statement: true gives a problem's statement and samples. ";

constexpr const char* workspace =
    "If you have file tools, init_problem writes them into your workspace instead. ";

constexpr const char* writing =
    "The statement's header gives the language versions, compile options and limits, which you cannot "
    "change.\n"
    "3. Write one complete source file. Unless the statement's header says otherwise, it reads standard "
    "input and writes standard output. It then opens no files, even if the statement names some.\n";

constexpr const char* iterative =
    "4. run_test tries the code on the samples, or on your own stdin. It uses no submission.\n"
    "5. submit_code judges the code on the hidden tests. This run is iterative: each problem allows only a "
    "few submissions (see submits_remaining in get_problem), and the last one counts, not the best.\n";

constexpr const char* one_shot =
    "4. This run is one-shot, so run_test is refused.\n"
    "5. submit_code judges the code on the hidden tests. Expect one submission for each problem (see "
    "submits_remaining in get_problem), so check the code first.\n";

constexpr const char* results =
    "6. If the reply has pending: true, call get_result with its submission_id until pending is false. Do "
    "not submit again.\n"
    "A compile error uses a submission. A refused call and machine_failure: true do not. Each hidden test "
    "that passes earns its share of the score, so a partial solution beats none. Hidden inputs, answers and "
    "outputs are never shown.\n"
    "Verdicts: AC accepted, WA wrong answer, PE presentation error, TLE time limit, MLE memory limit, OLE "
    "output limit, RE runtime error, CE compile error, IE a fault of the judge. Times are in seconds, memory "
    "in KB.";

}  // namespace

std::string default_instructions(const Situation& situation) {
  return std::string{listing} + (situation.has_workspace ? workspace : "") + writing +
         (situation.is_one_shot() ? one_shot : iterative) + results;
}

}  // namespace judged::tools
