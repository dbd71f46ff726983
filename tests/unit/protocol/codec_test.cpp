#include "model/codec.hpp"

#include "base/fields.hpp"
#include "tests/unit/catch.hpp"

namespace judged {
namespace {

using namespace std::string_literals;
using namespace std::chrono_literals;

Job sent_and_read(const Job& job) {
  std::string attachment;
  const Json encoded = parse_json(to_text(encode_job(job, attachment)));
  Fields fields{encoded};
  return decode_job(fields, attachment);
}

const Source two_files{"cpp", "main\xFF", {{"a/b.h", "\0h"s}}, Words{"-DA=a b"}};
const Limits odd_limits{1500ms, 7s, mebibytes(33)};

}  // namespace

TEST_CASE("a plain run crosses the socket unchanged") {
  const Job job =
      sent_and_read({two_files, PlainRun{"in\xFE", {"", "x y"}, {{"d", "data"}}, odd_limits, {9}}});
  CHECK((job.source.code == two_files.code && job.source.files.at(0).bytes == "\0h"s));
  CHECK(job.source.options == two_files.options);
  const auto& run = std::get<PlainRun>(job.work);
  CHECK((run.input == "in\xFE" && run.arguments == Words{"", "x y"} && run.files.at(0).bytes == "data"));
  CHECK((run.limits == odd_limits && run.max_output == Bytes{9}));
}

TEST_CASE("given tests cross the socket unchanged") {
  const Job job = sent_and_read({{"python3", "code"},
                                 GivenTests{.tests = {{"1", "22"}, {"", "333", odd_limits}},
                                            .checker = {{two_files, "icpc"}},
                                            .check_syntax = false}});
  const auto& given = std::get<GivenTests>(job.work);
  CHECK((job.source.code == "code" && !job.source.options && !given.check_syntax));
  CHECK(given.checker.value().source.code == two_files.code);
  CHECK((given.tests.at(0).answer == "22" && !given.tests[0].limits));
  CHECK((given.tests.at(1).answer == "333" && given.tests[1].limits == odd_limits));
}

TEST_CASE("a result tells a submitter no secret, and a service all of them") {
  TestResult test{.verdict = Verdict::RE, .cpu = 2ms, .message = "secret", .exit = {3}};
  test.output.append("secret\xFF");
  const Result result{.verdict = Verdict::RE,
                      .total_score = 100,
                      .tests = {test},
                      .groups = {{"easy", 0, 100}},
                      .evaluator = {{nullptr, {{"secret", 0, "secret", "secret", "secret"}}}},
                      .compile_output = "secret"};
  CHECK(to_text(encode_result(result, Disclosure::verdicts)).find("secret") == std::string::npos);

  std::string attachment;
  const Json encoded = encode_result(result, Disclosure::output, &attachment);
  const Result read = decode_result(encoded, attachment);
  CHECK((read.tests.at(0).output.head == "secret\xFF" && read.tests[0].exit.code == 3));
  CHECK((read.groups.at(0).name == "easy" && read.evaluator.value().secret.value().status == "secret"));
  std::string again;
  CHECK(encode_result(read, Disclosure::output, &again) == encoded);
}

TEST_CASE("a failure keeps its blame, which a submitter is not told") {
  const Result failed{.failure = {{Failure::Blame::author, "secret", "secret output"}}};
  CHECK(to_text(encode_result(failed, Disclosure::verdicts)).find("secret") == std::string::npos);
  const Failure read = decode_result(encode_result(failed, Disclosure::messages)).failure.value();
  CHECK((read.blame == Failure::Blame::author && read.compile_output == "secret output"));
}

}  // namespace judged
