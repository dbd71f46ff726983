#include "base/fields.hpp"
#include "model/codec.hpp"

namespace judged {
namespace {

// Both classes go through a job's bytes in the same order, which is the attachment's.
class JobWriter {
 public:
  explicit JobWriter(std::string& attachment) : attachment_{attachment} {}

  Json source(const Source& source) {
    Json fields{{"lang", source.language}, {"code", bytes(source.code)}, {"files", files(source.files)}};
    if (source.options) fields["compiler_options"] = *source.options;
    if (source.compile_limits) fields["compile_limits"] = with_limits(*source.compile_limits, Json::object());
    if (!source.links_files) fields["link_files"] = false;
    if (source.with_packages) fields["packages"] = true;
    return fields;
  }

  Json operator()(const PlainRun& run) {
    return {{"run", with_limits(run.limits, {{"stdin", bytes(run.input)},
                                             {"files", files(run.files)},
                                             {"args", run.arguments},
                                             {"merge_stderr", run.merge_errors},
                                             {"fetch", run.fetch},
                                             {"max_output_bytes", run.max_output.count}})}};
  }

  Json operator()(const GivenTests& given) {
    Json fields = with_limits(given.limits, {{"harness", given.harness},
                                             {"stop_at_first_failure", given.stop_at_first_failure},
                                             {"check_syntax", given.check_syntax},
                                             {"keep_output", given.kept_output}});
    if (const auto& checker = given.checker) {
      fields["checker"] = with_limits(
          checker->limits, {{"source", source(checker->source)}, {"convention", checker->convention}});
      if (checker->processes > 0)
        fields["checker"].update(
            {{"processes", checker->processes}, {"streams", checker->names_pipes ? "fifo" : "stdio"}});
    } else {
      fields["comparison"] = given.comparison;
    }
    for (const GivenTest& test : given.tests) {
      Json each{{"input", bytes(test.input)}, {"answer", bytes(test.answer)}};
      fields["tests"].push_back(test.limits ? with_limits(*test.limits, std::move(each)) : std::move(each));
    }
    return {{"judge", std::move(fields)}};
  }

 private:
  std::size_t bytes(const std::string& data) {
    attachment_ += data;
    return data.size();
  }

  Json files(const std::vector<File>& all) {
    Json list = Json::array();
    for (const File& file : all) list.push_back({{"path", file.path}, {"content", bytes(file.bytes)}});
    return list;
  }

  static Json with_limits(const Limits& limits, Json fields) {
    fields.update({{"time_limit_cpu", to_seconds(limits.cpu)},
                   {"time_limit_wall", to_seconds(limits.wall)},
                   {"memory_limit_kb", to_kibibytes(limits.memory)}});
    return fields;
  }

  std::string& attachment_;
};

class JobReader {
 public:
  explicit JobReader(std::string_view attachment) : rest_{attachment} {}

  Job job(Fields& fields) {
    Job job{source(fields.section("source"))};
    Fields run = fields.section("run");
    Fields judge = fields.section("judge");
    if (fields.has("run") == fields.has("judge")) throw BadValue{"a job must have either run or judge"};
    if (fields.has("run")) {
      job.work = plain_run(run);
    } else {
      job.work = given_tests(judge);
    }
    for (const Fields* each : {&fields, &run, &judge}) each->refuse_unknown();
    if (!rest_.empty()) throw BadValue{"the attachment is longer than the job's sizes add up to"};
    return job;
  }

 private:
  std::string bytes(Fields& fields, const std::string& key) {
    if (!fields.has_number(key)) return fields.text(key).value_or("");
    const auto size = static_cast<std::size_t>(fields.integer(key, 0, std::ssize(rest_)).value_or(0));
    return std::string{std::exchange(rest_, rest_.substr(size)).substr(0, size)};
  }

  std::vector<File> files(Fields& fields) {
    std::vector<File> all;
    for (Fields& file : fields.sections("files")) {
      all.push_back({file.required_text("path"), bytes(file, "content")});
      file.refuse_unknown();
    }
    return all;
  }

  Source source(Fields fields) {
    Source source{fields.required_text("lang"), bytes(fields, "code"), files(fields),
                  fields.words("compiler_options")};
    if (Fields limits = fields.section("compile_limits"); fields.has("compile_limits")) {
      source.compile_limits = read_limits(limits, limits_of(std::chrono::seconds{10}, Bytes{UINT64_MAX}));
      limits.refuse_unknown();
    }
    source.links_files = fields.flag("link_files").value_or(true);
    source.with_packages = fields.flag("packages").value_or(false);
    if (!fields.has("code")) fields.reject("code", "the program's text, or its number of bytes");
    fields.refuse_unknown();
    return source;
  }

  PlainRun plain_run(Fields& fields) {
    constexpr auto most = static_cast<std::int64_t>(max_plain_output.count);
    return {.input = bytes(fields, "stdin"),
            .arguments = fields.texts("args").value_or(Words{}),
            .files = files(fields),
            .limits = read_limits(fields, default_limits),
            .max_output = {static_cast<std::uint64_t>(
                fields.integer("max_output_bytes", 0, most).value_or(most))},
            .merge_errors = fields.flag("merge_stderr").value_or(false),
            .fetch = fields.texts("fetch").value_or(Words{})};
  }

  GivenTests given_tests(Fields& fields) {
    GivenTests given{.limits = read_limits(fields, default_limits),
                     .comparison = fields.text("comparison").value_or("tokens"),
                     .harness = fields.text("harness").value_or(""),
                     .stop_at_first_failure = fields.flag("stop_at_first_failure").value_or(false),
                     .check_syntax = fields.flag("check_syntax").value_or(true),
                     .kept_output = static_cast<std::size_t>(
                         fields.integer("keep_output", 0, Excerpt::end_bytes).value_or(0))};
    if (Fields checker = fields.section("checker"); fields.has("checker")) {
      given.checker = {source(checker.section("source")), checker.required_text("convention"),
                       read_limits(checker, GivenChecker{}.limits)};
      if (given.checker->convention == "cms") {
        given.checker->processes =
            static_cast<int>(checker.integer("processes", 1, most_managed_processes).value_or(0));
        given.checker->names_pipes = checker.choice("streams", {"stdio", "fifo"}) == "fifo";
      }
      checker.refuse_unknown();
      if (fields.has("comparison")) fields.reject("comparison", "left out, as the checker decides");
    }
    for (Fields& test : fields.sections("tests")) {
      if (!test.has("answer") && !given.checker) test.reject("answer", "given, as there is no checker");
      const Limits limits = read_limits(test, given.limits);
      given.tests.push_back({bytes(test, "input"), bytes(test, "answer"),
                             limits == given.limits ? std::nullopt : std::optional{limits}});
      test.refuse_unknown();
    }
    if (given.tests.empty()) fields.reject("tests", "a list of at least one test");
    return given;
  }

  std::string_view rest_;
};

}  // namespace

Limits read_limits(Fields& fields, Limits otherwise) {
  Limits limits = otherwise;
  if (const auto cpu = fields.number("time_limit_cpu", 0.001, 3600))
    limits = limits_of(from_seconds(*cpu), limits.memory);
  if (const auto wall = fields.number("time_limit_wall", 0.001, 86400)) limits.wall = from_seconds(*wall);
  // Less than a megabyte is a figure in the wrong unit.
  if (const auto memory = fields.number("memory_limit_kb", 1024, 1e12))
    limits.memory = kibibytes(static_cast<std::uint64_t>(*memory));
  return limits;
}

Json encode_job(const Job& job, std::string& attachment) {
  JobWriter writer{attachment};
  Json source = writer.source(job.source);
  Json fields = std::visit(writer, job.work);
  fields["source"] = std::move(source);
  return fields;
}

Job decode_job(Fields& fields, std::string_view attachment) { return JobReader{attachment}.job(fields); }

}  // namespace judged
