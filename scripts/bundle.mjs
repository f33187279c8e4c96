// Bundles the server into dist/. A build may run while tests or a server use dist/, so files are replaced one at a
// time, each in one step, and the chunks of the last build stay for a while.
import { cp, mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { cataloguesForEsbuild } from "./catalogues.mjs";
import { noticesFor } from "./notices.mjs";
import { root } from "./project.mjs";

const CHUNKS = join(root, "dist", "chunks");
const KEEP_STALE_MS = 10 * 60_000;

/** Fastify loads these only for routes with schemas, and for injected requests. */
const NEVER_LOADED = ["@fastify/ajv-compiler", "@fastify/fast-json-stringify-compiler", "light-my-request"];

const FOR_OWN_FUNCTIONS = ["esbuild", "quickjs-emscripten-core", "@jitl/quickjs-wasmfile-release-sync"];

/** Lucide's module takes long to run, and most starts need no icon. This one parses them when they are first read. */
const iconsAsJson = {
  name: "icons-as-json",
  setup(bundler) {
    bundler.onResolve({ filter: /^lucide$/ }, () => ({ path: createRequire(import.meta.url).resolve("lucide") }));
    bundler.onLoad({ filter: /node_modules[\\/]lucide[\\/]/ }, async () => {
      const json = JSON.stringify((await import("lucide")).icons);
      return { contents: `module.exports = { get icons() { return JSON.parse(${JSON.stringify(json)}); } };` };
    });
  },
};

/** The MCP SDK brings a copy of Ajv, to check what a person answers to a server's questions. This one asks none. */
const mcpWithoutAjv = {
  name: "mcp-without-ajv",
  setup(bundler) {
    bundler.onLoad({ filter: /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents: 'export { default as process } from "node:process"; export class DefaultJsonSchemaValidator {}',
    }));
  },
};

/** gettext-parser brings half a megabyte of code pages to every start. It is given only text, and writes only UTF-8. */
const poWithoutCodePages = {
  name: "po-without-code-pages",
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules[\\/]encoding[\\/]/ }, () => ({ contents: "export default {};" }));
  },
};

const THREADS = { "sqlite-reader": "src/adapters/sqlite/reader.ts", "pdf-renderer": "src/adapters/pdf/thread/main.ts" };

/** The threads for SQLite's scans and for PDFs. They share no chunk with the command line, so they can be built alone. */
export const bundleThreads = () =>
  Promise.all(
    Object.entries(THREADS).map(([name, entry]) =>
      bundle(name, { entryPoints: { [name]: entry }, loader: { ".woff2": "binary", ".wasm": "binary" } }),
    ),
  );

export async function bundleCli() {
  const entryPoints = {
    cli: "src/cli/main.ts",
    library: "src/library/index.ts",
    "checker-thread": "src/lsp/node/checker-thread.ts",
    "promise-thread": "src/cli/promise-thread.ts",
  };
  await bundle("server", { entryPoints, splitting: true, chunkNames: "chunks/[name]-[hash]" });
  await removeChunksBefore(Date.now() - KEEP_STALE_MS);
}

/** `ninefold types` hands these on, so that an author's editor knows the React that the page runs. */
export async function copyReactTypes() {
  const isNeeded = (path) => !/(\.flow|README\.md|ts5\.0)$/.test(path);
  for (const name of ["@types/react", "@types/react-dom", "csstype"]) {
    const target = join(root, "dist", "react-types", basename(name));
    await cp(join(root, "node_modules", name), target, { recursive: true, dereference: true, filter: isNeeded });
  }
}

async function bundle(name, options) {
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir: root,
    outdir: "dist",
    write: false,
    metafile: true,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // Less to parse at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    sourcemap: "linked",
    sourcesContent: false,
    // Native code and WebAssembly cannot be bundled. Everything else is, which cuts the start-up time and the install.
    external: [
      "@photostructure/sqlite",
      "@node-rs/argon2",
      "pg-native",
      "takumi-pdf",
      "z3-solver",
      ...FOR_OWN_FUNCTIONS,
      ...NEVER_LOADED,
    ],
    // Bundled CommonJS packages still call `require` for Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    plugins: [iconsAsJson, mcpWithoutAjv, poWithoutCodePages, cataloguesForEsbuild],
    logLevel: "warning",
  });
  const isChunk = ({ path }) => dirname(path) === CHUNKS;
  await Promise.all(outputFiles.filter(isChunk).map(replace));
  await Promise.all(outputFiles.filter((file) => !isChunk(file)).map(replace));
  await replace({
    path: join(root, "dist", `${name}.LICENSES.txt`),
    contents: noticesFor(Object.keys(metafile.inputs)),
  });
}

async function replace({ path, contents }) {
  const draft = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, contents, { mode: path === join(root, "dist", "cli.js") ? 0o755 : 0o644 });
  await rename(draft, path);
}

export async function removeChunksBefore(time) {
  for (const name of await readdir(CHUNKS)) {
    const file = await stat(join(CHUNKS, name)).catch(() => undefined);
    if (file !== undefined && file.mtimeMs < time) await rm(join(CHUNKS, name), { force: true });
  }
}
