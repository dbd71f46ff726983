#include "judged/service/jobs.hpp"

#include <fmt/core.h>

#include "base/json_size.hpp"
#include "judged/service/file_io_warning.hpp"
#include "judged/service/given_job.hpp"
#include "judged/service/job_folder.hpp"
#include "judged/service/replies.hpp"
#include "protocol/import_record.hpp"
#include "protocol/job_check.hpp"

namespace judged {
namespace {

using protocol::Refusal;
using SharedFolder = std::shared_ptr<JobFolder>;

SharedFolder folder_of(Exchange& exchange, const std::filesystem::path& parent) {
  if (!exchange.session->has_value()) *exchange.session = std::make_shared<JobFolder>(parent);
  return std::any_cast<SharedFolder>(*exchange.session);
}

Lane lane_of_jobs(const Peer& peer) { return {.name = "jobs", .user = peer.uid, .secrecy = Secrecy::job}; }

std::string language_asked_for(const Languages& languages, Fields& arguments) {
  const std::string file_name = arguments.text("file_name").value_or("");
  if (auto named = arguments.text("lang")) return std::move(*named);
  if (const Language* language = language_of_file(languages, file_name)) return language->id;
  throw Refusal{"no_language", fmt::format("The name {} does not tell its language. Give --lang, one of: {}.",
                                           in_quotes(file_name), join(ids_of(languages)))};
}

// The attachment has the further files, and then the code.
Source source_in(std::string attachment, Fields& arguments) {
  Source source;
  std::size_t taken = 0;
  for (const Fields& file : arguments.sections("files")) {
    const auto size = static_cast<std::size_t>(
        file.required_integer("size", 0, std::ssize(attachment) - static_cast<std::int64_t>(taken)));
    source.files.push_back(
        {file.required_text("path"), attachment.substr(std::exchange(taken, taken + size), size)});
  }
  source.code = std::move(attachment.erase(0, taken));
  return source;
}

// As its package had them, or else as its files do.
Words test_names_of(const Problem& problem) {
  auto record = protocol::ImportRecord::read_in(problem.data_dir);
  if (record && record->test_names.size() == problem.tests.size()) return std::move(record->test_names);
  Words names;
  for (const Test& test : problem.tests) names.push_back(test.input);
  return names;
}

}  // namespace

void Jobs::judge_attachment(std::shared_ptr<const Problem> problem, const Lane& lane,
                            const GradingOptions& options, Fields& arguments, Exchange& exchange) {
  const std::string lang = language_asked_for(catalog_.languages(), arguments);
  const std::size_t size = exchange.attachment.size();
  Source source = source_in(std::move(exchange.attachment), arguments);
  arguments.refuse_unknown();
  const Language& language = catalog_.language(*problem, lang, Catalog::Asker::admin_or_job);
  protocol::check_source_size(size);
  if (!source.files.empty())
    protocol::check_source(source, runtime_of(language), problem->rules.limits.memory);
  const Json about{{"problem_id", problem->id},
                   {"lang", language.id},
                   {"warnings", file_io_warnings(config_, *problem, source.code)}};
  const Disclosure disclosure = options.kept_output > 0 ? Disclosure::output : Disclosure::messages;
  const Words names = options.checking == Checking::explained ? test_names_of(*problem) : Words{};
  engine_.start(graders_.for_problem(std::move(problem), language, std::move(source), options), lane,
                listener_for(exchange.responder, admission_.enter_queue(exchange.peer, size),
                             [about, disclosure, names](Result result) {
                               for (std::size_t index = 0;
                                    index < std::min(names.size(), result.tests.size()); ++index)
                                 result.tests[index].name = names[index];
                               Json reply = encode_result(result, disclosure);
                               reply.update(about);
                               return protocol::Message{std::move(reply)};
                             }));
}

Jobs::Jobs(Routes& routes, const Config& config, const Catalog& catalog, Admission& admission,
           Graders& graders, Engine& engine)
    : config_{config},
      catalog_{catalog},
      admission_{admission},
      graders_{graders},
      engine_{engine},
      folders_{config.cache_dir / "jobs"} {
  std::filesystem::remove_all(folders_);
  const auto add = [&](const char* op, Routes::Access access, void (Jobs::*serve)(Fields&, Exchange&)) {
    routes.add(op, access, [this, serve](Fields& arguments, Exchange& exchange) {
      (this->*serve)(arguments, exchange);
      return nullptr;
    });
  };
  add("run_job", Routes::Access::service, &Jobs::run_job);
  add("put_files", Routes::Access::service, &Jobs::put_files);
  add("judge_job", Routes::Access::service, &Jobs::judge_job);
  add("judge", Routes::Access::admin, &Jobs::judge);
}

void Jobs::judge(Fields& arguments, Exchange& exchange) {
  judge_attachment(catalog_.problem_for_admin(arguments.required_text("problem_id")), {"admin"},
                   {.checking = Checking::explained}, arguments, exchange);
}

void Jobs::put_files(Fields& arguments, Exchange& exchange) {
  if (arguments.flag("fresh") == true) exchange.session->reset();
  std::vector<Fields> files = arguments.sections("files");
  arguments.refuse_unknown();
  const SharedFolder folder = folder_of(exchange, folders_);
  std::string_view rest = exchange.attachment;
  for (Fields& file : files) {
    const auto size = file.integer("size", 0, std::ssize(rest));
    if (!size) file.reject("size", "its number of bytes in the attachment");
    folder->append(file.required_text("path"), rest.substr(0, static_cast<std::size_t>(*size)));
    rest.remove_prefix(static_cast<std::size_t>(*size));
  }
  if (!rest.empty())
    throw Refusal{"bad_request", "The attachment is longer than the files' sizes add up to."};
  exchange.responder->reply(Json::object());
}

void Jobs::judge_job(Fields& arguments, Exchange& exchange) {
  if (!arguments.has_section("problem")) arguments.reject("problem", "an entry as in problems.json");
  exchange.arguments["problem"].emplace("file_prefix", "");
  const std::string id = arguments.text("problem_id").value_or("job");
  struct Held {
    SharedFolder folder;
    Problem problem;
  };
  const auto held = std::make_shared<Held>(Held{folder_of(exchange, folders_)});
  try {
    ProblemNotes ignored;
    held->problem =
        load_problem(id, arguments.section("problem"), held->folder->path(), catalog_.languages(), ignored);
  } catch (const BadValue& fault) {
    throw Refusal{"bad_request", "The problem is broken: " +
                                     replace_all(fault.what(), held->folder->path().string(), "its folder")};
  }
  judge_attachment(
      {held, &held->problem}, lane_of_jobs(exchange.peer),
      {.every_test = arguments.flag("every_test").value_or(false),
       .check_syntax = arguments.flag("check_syntax").value_or(true),
       .kept_output =
           static_cast<std::size_t>(arguments.integer("keep_output", 0, Excerpt::end_bytes).value_or(0)),
       .with_packages = arguments.flag("packages").value_or(false),
       .checking = arguments.flag("check_answers") == true ? Checking::own_answer : Checking::verdict},
      arguments, exchange);
}

void Jobs::run_job(Fields& arguments, Exchange& exchange) {
  Admission::Ticket ticket =
      admission_.enter_queue(exchange.peer, exchange.attachment.size() + string_bytes_in(exchange.arguments));
  Lane lane = lane_of_jobs(exchange.peer);
  lane.name += head(arguments.text("owner").value_or(""), 100);
  Job job = decode_job(arguments, std::exchange(exchange.attachment, {}));
  const auto* given = std::get_if<GivenTests>(&job.work);
  Disclosure disclosure = Disclosure::whole_run;
  if (given != nullptr) disclosure = given->kept_output == 0 ? Disclosure::messages : Disclosure::output;
  engine_.start(grader_of(std::move(job), catalog_.languages(), graders_), lane,
                listener_for(exchange.responder, std::move(ticket), [disclosure](const Result& result) {
                  protocol::Message reply;
                  reply.body = encode_result(result, disclosure, &reply.attachment);
                  return reply;
                }));
}

void add_call_requests(Routes& routes, Outgoing& outgoing) {
  routes.add("take_call", Routes::Access::service, [&outgoing](Fields& arguments, Exchange& exchange) {
    const std::string channel = arguments.required_text("channel");
    const std::shared_ptr<Responder> responder = exchange.responder;
    outgoing.wait_for_call(channel,
                           {responder.get(), [responder](const std::string& id, const std::string& request) {
                              if (responder->over()) return false;
                              responder->reply({{"id", id}, {"request", parse_json(request)}});
                              return true;
                            }});
    responder->set_deadline(std::chrono::seconds{20}, [&outgoing, channel, responder] {
      if (outgoing.stop_waiting(channel, responder.get())) responder->reply(Json::object());
    });
    return nullptr;
  });
  routes.add("answer_call", Routes::Access::service, [&outgoing](Fields& arguments, Exchange& exchange) {
    const std::string id = arguments.required_text("id");
    std::string error = arguments.text("error").value_or("");
    if (error.empty() && !arguments.has("answer")) arguments.reject("answer", "given, or else an error");
    outgoing.answer(id, {to_text(exchange.arguments["answer"]), std::move(error)});
    return Json::object();
  });
}

}  // namespace judged
