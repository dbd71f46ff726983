// What one run did on one problem: its submissions, their sources, and the conversation.

function folded(title, text, open) {
  return element("details", { open }, box("summary", title), box("pre", text));
}

// Older logs do not have them.
function failingTests({ failing, status }) {
  return failing || (["AC", "partial", "CE", "pending"].includes(status) ? null : "not logged");
}

function submissionCard({ attempts }) {
  return tableCard("submissions", "Submissions", "The last one that was judged counts.", [
    figure("#", (attempt) => attempt.number),
    words("Status", (attempt) => attempt.status, verdict),
    figure("Score", (attempt) => attempt.score, points),
    words("Failing tests", failingTests),
    words("Language", (attempt) => attempt.lang || null),
    words("Id", (attempt) => attempt.id || null),
  ], attempts);
}

function sourceCard({ attempts }) {
  const { sources } = texts();
  if (!sources) return card("sources", "Sources", "To see them here, make the report with --sources.");
  const files = ({ id, number, status }) => (Object.hasOwn(sources, id) ? sources[id] : []).map(([path, text]) =>
    folded(`Submission ${number}: ${status} ${path}`.trim(), text, number === attempts.length));
  const shown = attempts.flatMap(files);
  return card("sources", "Sources", shown.length === 0 ? "None." : "", shown);
}

function transcriptCard({ run, problem }) {
  const { transcripts } = texts();
  if (!transcripts) return card("transcript", "Transcript", "To see it here, make the report with --transcripts.");
  const [, , passages = []] = transcripts.find(([id, name]) => id === run.name && name === problem.name) ?? [];
  const passage = ([speaker, text]) => folded(speaker, text, !["system", "user"].includes(speaker));
  return card("transcript", "Transcript", passages.length === 0 ? "None." : "",
    oneTabStop(box("div", passages.map(passage)), "details"));
}

function resultView(run, problem) {
  const result = run.results.find((each) => each.problem === problem);
  const subtitle = [runLink(run), " · ", labelOfRun(run)];
  if (!result) return view(problem.name, subtitle, box("p", "This run did no work on this problem."));
  const figures = tiles({
    "Status": verdict(result.status ?? "not submitted"),
    "Score": result.score === null ? "–" : points(result.score),
    "run_test calls": count(result.runTests),
    ...(result.ending && { "The conversation's ending": result.ending.replaceAll("_", " ") }),
  });
  return view(problem.name, subtitle, figures, submissionCard(result), sourceCard(result), transcriptCard(result));
}
