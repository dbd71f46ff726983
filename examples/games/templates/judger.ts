// A judger to start from. Bots take one to three stones in turn, and whoever takes the last one wins.
import { createInterface } from "readline";

// Replays the match. Each round maps the ids of the bots that were asked to their responses.
function rule(initdata: string, rounds: Record<string, unknown>[]): object {
  let stones = Number(initdata || "21");
  let [mover, rival] = ["0", "1"];
  for (const responses of rounds) {
    const taken = ["1", "2", "3"].indexOf(String(responses[mover])) + 1;
    if (taken === 0 || taken > stones) return { command: "finish", content: { [mover]: 0, [rival]: 2 } };
    stones -= taken;
    if (stones === 0) return { command: "finish", content: { [mover]: 2, [rival]: 0 } };
    [mover, rival] = [rival, mover];
  }
  return { command: "request", content: { [mover]: String(stones) }, display: { stones } };
}

// Once in restart mode, and for each round in longrun.
createInterface({ input: process.stdin }).on("line", (line: string) => {
  const [initdata, ...rounds]: string[] = JSON.parse(line).requests;
  console.log(JSON.stringify(rule(initdata, rounds.map((text) => JSON.parse(text)))));
});
