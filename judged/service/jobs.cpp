#include "judged/service/jobs.hpp"

#include <fmt/core.h>

#include "base/json_size.hpp"
#include "judged/service/given_job.hpp"
#include "judged/service/job_folder.hpp"
#include "judged/service/match_request.hpp"
#include "judged/service/replies.hpp"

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

}  // namespace

void judge_openly(Core& core, std::shared_ptr<const Problem> problem, Lane lane,
                  const GradingOptions& options, Fields& arguments, Exchange& exchange) {
  const std::string lang = language_asked_for(core.languages, arguments);
  arguments.refuse_unknown();
  const Language& language = core.language(*problem, lang);
  const std::size_t size = exchange.attachment.size();
  protocol::check_source_size(size);
  const Json about{{"problem_id", problem->id},
                   {"lang", language.id},
                   {"warnings", file_io_warnings(core.config, *problem, exchange.attachment)}};
  const Disclosure disclosure = options.kept_output > 0 ? Disclosure::output : Disclosure::messages;
  core.engine.start(core.graders.for_problem(std::move(problem), language,
                                             {.code = std::move(exchange.attachment)}, options),
                    std::move(lane),
                    listener_for(exchange.responder, core.enter_queue(exchange.peer, size),
                                 [about, disclosure](const Result& result) {
                                   Json reply = encode_result(result, disclosure);
                                   reply.update(about);
                                   return protocol::Message{std::move(reply)};
                                 }));
}

Jobs::Jobs(Core& core) : core_{core}, folders_{core.config.cache_dir / "jobs"} {
  std::filesystem::remove_all(folders_);
}

bool Jobs::handle(Exchange& exchange) {
  static const std::map<std::string, void (Jobs::*)(Fields&, Exchange&)> requests{
      {"capacity", &Jobs::capacity}, {"put_files", &Jobs::put_files}, {"judge_job", &Jobs::judge_job},
      {"match", &Jobs::match},       {"take_call", &Jobs::take_call}, {"answer_call", &Jobs::answer_call},
      {"run_job", &Jobs::run_job}};
  const auto request = requests.find(exchange.op);
  if (request == requests.end()) return false;
  if (!exchange.peer.service) {
    throw Refusal{
        "forbidden",
        exchange.op +
            " is for root and the groups in socket.admin_group and socket.service_group. Try it with sudo."};
  }
  Fields arguments{exchange.arguments};
  (this->*request->second)(arguments, exchange);
  return true;
}

void Jobs::capacity(Fields& arguments, Exchange& exchange) {
  arguments.refuse_unknown();
  const auto cache = core_.compiler.programs().statistics();
  exchange.responder->reply({{"workers", core_.config.workers},
                             {"languages", ids_of(core_.languages)},
                             {"compile_cache_hits", cache.hits},
                             {"compile_cache_misses", cache.misses}});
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

void Jobs::match(Fields& arguments, Exchange& exchange) { serve_match(core_, arguments, exchange); }

void Jobs::take_call(Fields& arguments, Exchange& exchange) {
  const std::string channel = arguments.required_text("channel");
  Outgoing& outgoing = core_.outgoing;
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
}

void Jobs::answer_call(Fields& arguments, Exchange& exchange) {
  const std::string id = arguments.required_text("id");
  std::string error = arguments.text("error").value_or("");
  if (error.empty() && !arguments.has("answer")) arguments.reject("answer", "given, or else an error");
  core_.outgoing.answer(id, {to_text(exchange.arguments["answer"]), std::move(error)});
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
        load_problem(id, arguments.section("problem"), held->folder->path(), core_.languages, ignored);
  } catch (const BadValue& fault) {
    throw Refusal{"bad_request", "The problem is broken: " +
                                     replace_all(fault.what(), held->folder->path().string(), "its folder")};
  }
  judge_openly(core_, {held, &held->problem}, lane_of_jobs(exchange.peer),
               {.every_test = arguments.flag("every_test").value_or(false),
                .check_syntax = arguments.flag("check_syntax").value_or(true),
                .kept_output = static_cast<std::size_t>(
                    arguments.integer("keep_output", 0, Excerpt::end_bytes).value_or(0))},
               arguments, exchange);
}

void Jobs::run_job(Fields& arguments, Exchange& exchange) {
  Core::Ticket ticket =
      core_.enter_queue(exchange.peer, exchange.attachment.size() + string_bytes_in(exchange.arguments));
  Job job = decode_job(arguments, std::exchange(exchange.attachment, {}));
  const auto* given = std::get_if<GivenTests>(&job.work);
  const Disclosure disclosure =
      given != nullptr && given->kept_output == 0 ? Disclosure::messages : Disclosure::output;
  core_.engine.start(grader_of(std::move(job), core_.languages, core_.graders), lane_of_jobs(exchange.peer),
                     listener_for(exchange.responder, std::move(ticket), [disclosure](const Result& result) {
                       protocol::Message reply;
                       reply.body = encode_result(result, disclosure, &reply.attachment);
                       return reply;
                     }));
}

}  // namespace judged
