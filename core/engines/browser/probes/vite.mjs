// Loaded into every Node process of a project's build script. Where that process is `vite build`,
// the project's own configuration is extended: source maps on, no minifying, and the top-level
// names of the project's modules within reach of playtests.

import { existsSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const PROJECT = "/work/project";
const CONFIGURATION = "/tmp/playproof-web/vite.config.mjs";
const OUTPUT_NOTE = "/tmp/playproof-web/output.json";

function declaredNames(node) {
  if (!node) return [];
  if (node.type === "Identifier") return [node.name];
  const inner = node.declarations ?? node.properties ?? node.elements;
  if (/^(VariableDeclaration|ObjectPattern|ArrayPattern)$/.test(node.type)) {
    return inner.flatMap(declaredNames);
  }
  if (node.type === "ImportDeclaration") return node.specifiers.map(({ local }) => local.name);
  if (node.type === "ExportDefaultDeclaration" && !/Declaration$/.test(node.declaration.type))
    return [];
  if (/^Export/.test(node.type)) return declaredNames(node.declaration);
  if (/Declaration$|Declarator$/.test(node.type)) return declaredNames(node.id);
  if (/^(Property|AssignmentPattern|RestElement)$/.test(node.type)) {
    return declaredNames(node.value ?? node.left ?? node.argument);
  }
  return [];
}

/** For each name of a top-level statement, the source of a function that reads or sets it. */
function accessorsOf(statement, code) {
  const canBeSet = ["let", "var"].includes((statement.declaration ?? statement).kind);
  // An import that nothing uses may name what does not exist, which a bundler lets pass.
  const isUsed = (name) =>
    code
      .slice(statement.end)
      .split(/[^\w$]+/)
      .includes(name);
  return declaredNames(statement)
    .filter((name) => statement.type !== "ImportDeclaration" || isUsed(name))
    .map((name) => {
      const set = canBeSet ? `${name} = __value[0]` : `__refuse("${name}")`;
      return `["${name}", (...__value) => __value.length ? ${set} : ${name}]`;
    });
}

function plugin(forPlay) {
  return {
    name: "playproof",
    enforce: "post",
    config: () => ({
      build: { reportCompressedSize: false, ...(forPlay && { sourcemap: true, minify: false }) },
    }),
    configResolved({ root, base, build }) {
      writeFileSync(
        OUTPUT_NOTE,
        JSON.stringify({ folder: path.resolve(root, build.outDir), base }),
      );
    },
    transform(code, id) {
      if (!forPlay) return null;
      // Maps of libraries would take longer to make and to read than all the rest.
      if (id.includes("/node_modules/")) return { code, map: { mappings: "" } };
      if (!id.startsWith(`${PROJECT}/`) || !/\.[cm]?[jt]sx?$/.test(id)) return null;
      let program;
      try {
        program = this.parse(code);
      } catch {
        return null; // The bundler is about to say where.
      }
      const accessors = program.body.flatMap((statement) => accessorsOf(statement, code));
      const file = JSON.stringify(path.relative(PROJECT, id));
      const hook = `{
        const __refuse = (name) => { throw new TypeError(name + " is a constant"); };
        const __all = new globalThis.Map([${accessors}]);
        globalThis.__playproof?.module(${file}, (name) => __all.get(name), [...__all.keys()]);
      }`;
      return { code: `${code}\n;${hook}`, map: null };
    },
  };
}

export async function extended(environment, vite, file) {
  const own = await vite.loadConfigFromFile(
    environment,
    file ?? undefined,
    process.env.PLAYPROOF_VITE_ROOT,
  );
  const forPlay = process.env.PLAYPROOF_BUILD === "play";
  return vite.mergeConfig(own?.config ?? {}, { plugins: [plugin(forPlay)] });
}

function takeOption(...names) {
  const at = process.argv.findIndex((word) => names.includes(word.split("=")[0]));
  if (at < 0) return null;
  const [word] = process.argv.splice(at, 1);
  return path.resolve(word.includes("=") ? word.split("=")[1] : process.argv.splice(at, 1)[0]);
}

const program = existsSync(process.argv[1] ?? "") ? realpathSync(process.argv[1]) : "";
const isBuild = program.endsWith("/vite/bin/vite.js") && process.argv.includes("build");
if (isBuild && !process.env.PLAYPROOF_VITE_ROOT) {
  const file = takeOption("--config", "-c");
  const root = process.argv[process.argv.indexOf("build") + 1];
  process.env.PLAYPROOF_VITE_ROOT = path.resolve(root && !root.startsWith("-") ? root : ".");
  const api = pathToFileURL(path.join(program, "../../dist/node/index.js"));
  const lines = [
    `const load = (address) => import(address);`,
    `export default async (environment) => (await load(${JSON.stringify(import.meta.url)}))`,
    `  .extended(environment, await load(${JSON.stringify(api)}), ${JSON.stringify(file)});`,
  ];
  writeFileSync(CONFIGURATION, lines.join("\n"));
  process.argv.push("--config", CONFIGURATION);
}
