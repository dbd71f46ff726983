// Compiles the TypeScript on standard input to compiled.js, or exits 1 with the errors.
// With --unchecked only its syntax must be right. A first line `// @strict: false` checks as `tsc --target esnext` does.
const fs = require("fs");
const ts = require("/usr/share/nodejs/typescript");

// Node's own types come with only some of its packages, so its modules and globals are left untyped.
const GLOBALS = `console process require module exports global Buffer __dirname __filename performance setTimeout
  clearTimeout setInterval clearInterval setImmediate queueMicrotask structuredClone TextDecoder TextEncoder URL`;
// Errors that come from naming one of those types.
const UNTYPED = new Set([2503, 2694, 2709, 2749]);

const compilerOptions = {
  strict: true,
  noImplicitAny: false,
  target: ts.ScriptTarget.ES2021,
  module: ts.ModuleKind.CommonJS,
  moduleDetection: ts.ModuleDetectionKind.Force,
  esModuleInterop: true,
  skipLibCheck: true,
  lib: ["lib.es2021.d.ts"],
  types: [],
};

function translate(source) {
  const {outputText, diagnostics} = ts.transpileModule(
    source, {compilerOptions: {...compilerOptions, strict: false}, fileName: "main.ts", reportDiagnostics: true});
  fs.writeFileSync("compiled.js", outputText);
  return diagnostics;
}

function checkAndTranslate(source) {
  fs.writeFileSync("main.ts", source);
  fs.writeFileSync("node.d.ts", [
    ...GLOBALS.split(/\s+/).map((name) => `declare var ${name}: any;`),
    ...require("module").builtinModules.map((name) => `declare module "${name}"; declare module "node:${name}";`),
  ].join("\n"));
  const loose = source.toString().startsWith("// @strict: false") ? {strict: false, lib: ["lib.esnext.d.ts"]} : {};
  const program = ts.createProgram(["main.ts", "node.d.ts"], {...compilerOptions, ...loose});
  const errors = ts.getPreEmitDiagnostics(program, program.getSourceFile("main.ts"))
    .filter((error) => !UNTYPED.has(error.code));
  if (errors.length === 0) program.emit(undefined, (_, text) => fs.writeFileSync("compiled.js", text));
  return errors;
}

const source = fs.readFileSync(0);
const errors = process.argv.includes("--unchecked") ? translate(source.toString()) : checkAndTranslate(source);
if (errors.length > 0) {
  process.stderr.write(ts.formatDiagnostics(errors.slice(0, 20), ts.createCompilerHost({})));
  process.exitCode = 1;
}
