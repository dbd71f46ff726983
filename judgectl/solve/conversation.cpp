#include "judgectl/solve/conversation.hpp"

#include <fmt/core.h>

#include "base/fences.hpp"
#include "judgectl/cli/page.hpp"

namespace judged::ctl {
namespace {

constexpr const char* instructions_without_tools =
    "You solve programming problems. A judge runs your program on hidden tests. The statement's header gives "
    "the "
    "language versions and the limits. Each test that passes earns its share of the score.";

std::string task_for(const std::string& problem_id, const JudgeDesk::Problem& problem, bool offers_tools) {
  return fmt::format(
      "Solve the problem {}. {} The languages are {}. You have {}{}.\n\n{}", problem_id,
      offers_tools
          ? "Submit your program with submit_code."
          : "End your reply with the whole program in one Markdown code block, tagged with its language.",
      join(problem.languages), counted(static_cast<std::size_t>(problem.submissions), "submission"),
      problem.submissions > 1 ? ", and the last one counts" : "", problem.text);
}

// The last block in a language of the problem, or else the last without a tag, or else the last.
FencedBlock program_among(std::vector<FencedBlock> blocks, const Words& languages) {
  const auto allowed = [&](const std::string& id) { return std::ranges::count(languages, id) > 0; };
  std::ranges::reverse(blocks);
  if (const auto tagged = std::ranges::find_if(blocks, allowed, &FencedBlock::language);
      tagged != blocks.end())
    return *tagged;
  const auto untagged = std::ranges::find(blocks, "", &FencedBlock::language);
  if (untagged == blocks.end()) return blocks.front();
  const std::string likely = untagged->code.find("#include") == std::string::npos ? "python3" : "cpp";
  return {allowed(likely) || languages.empty() ? likely : languages.front(), untagged->code};
}

class Conversation {
 public:
  Conversation(const ConversationRules& rules, const PlannedRun& run, Endpoint& endpoint,
               const JudgeDesk& desk, Transcript& transcript)
      : rules_{rules},
        run_{run},
        endpoint_{endpoint},
        desk_{desk},
        transcript_{transcript},
        state_{transcript.state()} {}

  void step() {
    if (state_.messages.empty()) return open();
    if (!state_.reply) return ask_model();
    if (state_.reply->calls.empty()) return take_plain_reply(*state_.reply);
    transcript_.add(desk_.carry_out(state_.reply->calls.at(state_.calls_answered), state_.submission_ids));
  }

 private:
  void open() {
    const std::string usual =
        rules_.offers_tools ? tools::default_instructions({run_.mode}) : instructions_without_tools;
    transcript_.open_with(rules_.instructions.empty() ? usual : rules_.instructions,
                          task_for(desk_.problem_id(), desk_.read_problem(), rules_.offers_tools));
  }

  void ask_model() {
    const std::uint64_t written = state_.usage.value_or(chat::Usage{}).completion_tokens;
    if (state_.turns >= rules_.max_turns) return transcript_.end("turn_limit");
    if (rules_.max_tokens && written >= *rules_.max_tokens) return transcript_.end("token_limit");
    Json request = rules_.parameters;
    request.update({{"model", run_.model}, {"messages", state_.messages}});
    if (rules_.offers_tools) request["tools"] = chat::offered(tools::catalog({run_.mode}));
    if (rules_.max_tokens) request["max_completion_tokens"] = *rules_.max_tokens - written;
    try {
      transcript_.add(endpoint_.complete(std::move(request)));
    } catch (const ContextFull&) {
      if (state_.turns == 0) throw;  // the model has had no say yet
      transcript_.end("context_full");
    }
  }

  void take_plain_reply(const chat::Reply& reply) {
    if (reply.finish_reason == "length") return transcript_.end("token_limit");
    std::vector<FencedBlock> blocks = fenced_blocks(answer_in(reply.text));
    // Without a tag or a bracket, it is a sample.
    std::erase_if(blocks, [](const FencedBlock& block) {
      return block.language.empty() && block.code.find('(') == std::string::npos;
    });
    // A model that knows submit_code only quotes its program here.
    if (blocks.empty() || state_.has_submitted_by_call) return transcript_.end("stopped");
    const auto [language, code] = program_among(std::move(blocks), desk_.languages());
    const Json arguments{{"problem_id", desk_.problem_id()}, {"lang", language}, {"code", code}};
    Outcome outcome = desk_.carry_out({.tool = "submit_code", .arguments = arguments}, state_.submission_ids);
    if (outcome.is_refusal && state_.refused_programs > 0) outcome.ending = "stopped";
    outcome.text = fmt::format(
        "The program in your reply was {}: {}\nTo try again, reply with a whole program in a code block.",
        outcome.is_refusal ? "refused" : "submitted", outcome.text);
    transcript_.add(outcome);
  }

  const ConversationRules& rules_;
  const PlannedRun& run_;
  Endpoint& endpoint_;
  const JudgeDesk& desk_;
  Transcript& transcript_;
  const Transcript::State& state_;
};

}  // namespace

void converse(const ConversationRules& rules, const PlannedRun& run, Endpoint& endpoint,
              const JudgeDesk& desk, Transcript& transcript) {
  Conversation conversation{rules, run, endpoint, desk, transcript};
  while (transcript.state().ending.empty()) conversation.step();
}

}  // namespace judged::ctl
