// Loaded into every Node process of a build for play. Where that process is the command of webpack,
// Rollup or esbuild, it is asked for source maps, so that an error has its line in the sources.

import fs from "node:fs";

const program = fs.existsSync(process.argv[1] ?? "") ? fs.realpathSync(process.argv[1]) : "";
const hasOption = (pattern) => process.argv.some((word) => pattern.test(word));

/** Unless TypeScript writes maps too, webpack's would give the lines of the compiled code. */
function mapTypeScript() {
  const read = fs.readFileSync;
  fs.readFileSync = (file, ...options) => {
    const content = read(file, ...options);
    if (!/(^|\/)tsconfig[\w.-]*\.json$/.test(`${file}`)) return content;
    const mapped = `${content}`
      .replace(/"(sourceMap|inlineSourceMap)"\s*:\s*\w+/g, '"sourceMap": true')
      .replace(/"compilerOptions"\s*:\s*\{/, '$& "sourceMap": true,');
    return typeof content === "string" ? mapped : Buffer.from(mapped);
  };
}

if (/\/(webpack\/bin\/webpack|webpack-cli\/bin\/cli)\.js$/.test(program)) {
  mapTypeScript();
  if (!hasOption(/^(-d$|--(no-)?devtool)/)) process.argv.push("--devtool", "source-map");
}

// Without one of these options the bundle is printed, and a map would have nowhere to go.
const writesFiles =
  (program.endsWith("/rollup/dist/bin/rollup") && hasOption(/^(-[cod]|--(config|file|dir))\b/)) ||
  (program.endsWith("/esbuild/bin/esbuild") && hasOption(/^--out(file|dir)=/));
if (writesFiles && !hasOption(/^(-m$|--(no-)?sourcemap)/)) process.argv.push("--sourcemap");
