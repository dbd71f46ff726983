// A bot to start from. It is told how many stones are left, and takes one to three.
import { createInterface } from "readline";

// Once in restart mode, and for each turn in longrun.
createInterface({ input: process.stdin }).on("line", (line: string) => {
  const turn: { requests: string[]; data: string } = JSON.parse(line);
  const stones = Number(turn.requests[turn.requests.length - 1]);
  // "data" comes back in the next turn, and "globaldata" in the next match.
  console.log(JSON.stringify({ response: String(stones % 4 || 1), data: turn.data }));
});
