format: 2
id: typescript
aliases: [ts]
display: TypeScript
program: /usr/bin/node
needs: /usr/share/nodejs/typescript
package: node-typescript
on_request: true
version:
  - "{program}"
  - --print
  - "`Node ${process.version}, TypeScript ${require('/usr/share/nodejs/typescript/package.json').version}`"
source: main.js
extensions: [.ts]
environment: [UV_USE_IO_URING=0]

apis:
  sandboxfusion: {names: [typescript], aliases: [ts]}
  judge0: {names: [74, 101], title: TypeScript, source: script.ts}
  piston: {names: [typescript], aliases: [ts, node-ts, tsc]}

compile:
  command: ["{program}", main.js]
  unchecked_command: ["{program}", main.js, --unchecked]
  driver: typescript/compile.js
  script: compiled.js

run:
  command: ["{program}", "--max-old-space-size={memory_mb}", --stack-size=262144, main.js]
  syscalls: [program]
  mounts: ["{program}", /usr/share/nodejs, /dev/urandom]

refused_allocation:
  signal: SIGABRT
  words: "FATAL ERROR:"

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    const [a, b] = require("fs").readFileSync(0, "utf8").split(" ").map(Number);
    console.log(a + b);
