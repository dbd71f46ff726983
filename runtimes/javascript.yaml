format: 2
id: javascript
aliases: [js, node, nodejs]
display: JavaScript
program: /usr/bin/node
package: nodejs
on_request: true
version: ["{program}", --version]
source: main.js
extensions: [.js, .cjs]
environment: [UV_USE_IO_URING=0]

apis:
  sandboxfusion: {names: [nodejs], aliases: [javascript, js]}
  judge0: {names: [63, 93, 97, 102], title: JavaScript, source: script.js}
  piston: {names: [javascript], aliases: [js, node-js, node-javascript], title: node}

compile:
  command: ["{program}", --check, main.js]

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
