// For someone who reads a report for the first time.

const terms = {
  "Run": "One model working through a set of problems once. Repeats are separate runs.",
  "Mode": "In iterative mode a model may try its code and submit several times. In one-shot mode it submits once.",
  "Verdicts": "AC is accepted, WA a wrong answer, PE a wrong layout, RE a crash and CE a compile error. TLE, MLE and " +
    "OLE exceed the time, memory and output limits. IE is a fault of the judge. " +
    "A partial result passed every test, but its checker withheld marks.",
  "AC rate": "The share of problems whose last submission passed every test.",
  "First AC": "The share of problems whose first submission did.",
  "Mean score": "The marks of the last submission, averaged over the problems. Each test that passes earns some.",
  "Untried": "How often a run submitted nothing for one of its problems. That counts as unsolved.",
  "Pending": "A submission that is still being judged. It counts once it has a verdict.",
  "Interrupted": "The model's endpoint or the judge broke the conversation off, or it is unfinished. " +
    "It is left out of the scores.",
  "95% interval": "The range that the figure would likely have on further problems of the same kind.",
  "Points": "Percentage points: 60% leads 50% by 10 points.",
  "Beyond noise": "The paired 95% interval of a lead lies wholly above 0. " +
    "Among many pairs of equal models, a few will pass by chance.",
  "Wins and losses": "The problems on which a model's AC rate is above the other's, and below it.",
  "pass@k": "The chance that at least one of k runs solves a problem.",
  "run_test": "The tool with which a model tries code on the samples, without using a submission.",
  "Keys": "Tab moves from table to table, the arrow keys move within one, and Enter opens or sorts.",
};

function termsCard() {
  const entry = ([term, meaning]) => box("div", box("dt", term), box("dd.muted", meaning));
  return card("terms", "Terms", "", box("dl.terms", Object.entries(terms).map(entry)));
}
