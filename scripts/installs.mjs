// Installs Ninefold outside the checkout, from a tarball and from a git URL (the last commit), and uses it there.
// Its arguments are `node` programs to do that with; without any, it takes its own.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { root } from "./project.mjs";

const MOST_MEGABYTES = 120;
const EXAMPLES = readdirSync(join(root, "examples")).filter((name) => name.endsWith(".md"));
const COMPILERS = ["cc", "c++", "gcc", "g++", "clang", "clang++", "make", "python", "python3"];

const CONSUMER = `
import { readFile } from "node:fs/promises";
import { compile, runExamples, start } from "ninefold";

const compilation = compile(await readFile("app.md", "utf8"));
if (!compilation.ok) throw new Error(compilation.diagnostics[0].text);
const { passed, failed } = await runExamples(compilation.specification);
const application = await start(compilation.specification, { demo: true, port: 0 });
const { status } = await fetch(application.url + "/healthz");
await application.close();
console.log(passed > 0, failed, status);
`;

const scratch = mkdtempSync(join(tmpdir(), "ninefold-installs-"));

/** A user's shell with this Node, in which every compiler fails. */
function environmentFor(node) {
  const traps = join(scratch, "no-compilers");
  mkdirSync(traps, { recursive: true });
  for (const name of COMPILERS) {
    writeFileSync(join(traps, name), `#!/bin/sh\necho "${name} was called" >&2\nexit 1\n`, { mode: 0o755 });
  }
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|DATABASE_URL$|NINEFOLD_DATA$)/.test(name));
  const path = process.env.PATH.split(delimiter).filter((directory) => !directory.includes("node_modules"));
  return { ...Object.fromEntries(inherited), PATH: [traps, dirname(node), ...path].join(delimiter) };
}

const output = (place, program, ...args) =>
  execFileSync(program, args, { ...place, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] }).trim();

function megabytesIn(directory) {
  const files = readdirSync(directory, { recursive: true }).map((name) => lstatSync(join(directory, name)));
  // esbuild gives its program a second name, which takes no room.
  const distinct = new Map(files.map(({ ino, blocks }) => [ino, blocks]));
  return [...distinct.values()].reduce((sum, blocks) => sum + blocks * 512, 0) / 1e6;
}

async function fetchOk(url, options) {
  const response = await fetch(url, options);
  assert.ok(response.ok, `${url} answered ${response.status}`);
  return response;
}

async function post(url, body, token) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  return (await fetchOk(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** It touches each part that is not in the bundle proper: the pages, the editor's page, argon2, SQLite and its reader thread. */
async function useServer({ url, setup }) {
  const page = await (await fetchOk(url)).text();
  await fetchOk(url + /\/assets\/[^"]+\.js/.exec(page)[0]);
  const account = { email: "ada@example.com", password: "correct horse battery" };
  await post(`${url}/api/auth/setup`, { ...account, name: "Ada", token: setup.split("#")[1] });
  const { token } = await post(`${url}/api/auth/sign-in`, account);
  await post(`${url}/api/records/task`, { title: "Installed" }, token);
  const query = new URLSearchParams({ where: 'title contains "stall"' });
  const found = await fetchOk(`${url}/api/records/task?${query}`, { headers: { authorization: `Bearer ${token}` } });
  assert.equal((await found.json()).items.length, 1);
  const signIn = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(account) };
  const [cookie] = (await fetchOk(`${url}/api/auth/sign-in`, signIn)).headers.get("set-cookie").split(";");
  assert.match(await (await fetchOk(`${url}/_/edit`, { headers: { cookie } })).text(), /<title>Editor/);
}

/** Everyone signs in, and fetches their page, their components and a PDF of each kind that they may have. */
async function useDemo({ url }, specification) {
  const documents = [...specification.matchAll(/^### (\w+)\n\n(?:\|.*\n)*?\| Document /gm)].map(([, name]) => name);
  const [unprinted, scripts] = [new Set(documents), new Set()];
  const { demoPeople } = await (await fetchOk(`${url}/api/app`)).json();
  assert.ok(demoPeople.length > 0);
  for (const { name: person } of demoPeople) {
    const { token } = await post(`${url}/api/auth/demo`, { person });
    const headers = { authorization: `Bearer ${token}` };
    const { components } = await (await fetchOk(`${url}/api/app`, { headers })).json();
    for (const { script } of components) scripts.add(await (await fetchOk(url + script, { headers })).text());
    for (const name of unprinted) {
      const answer = await fetch(`${url}/api/documents/${name}?limit=1`, { headers });
      if ((await answer.text()).startsWith("%PDF-")) unprinted.delete(name);
    }
  }
  // Some are only for the holder of a link, such as tickets. The examples' own steps print those.
  const printed = documents.length - unprinted.size;
  assert.equal(printed > 0, documents.length > 0, `Nobody got any of ${documents}`);
  assert.equal(scripts.size > 0, /\| component /.test(specification));
  return { documents: printed, components: scripts.size };
}

async function whileRunning(place, ninefold, args, use) {
  const env = { ...place.env, LOG_LEVEL: "warn" };
  const options = { ...place, env, stdio: ["ignore", "pipe", "inherit"], timeout: 300_000 };
  const server = spawn(ninefold, ["run", ...args, "--port", "0", "--json"], options);
  const ended = once(server, "close");
  let result;
  try {
    const { value } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    result = await use(JSON.parse(value ?? assert.fail("ninefold run printed no URL")));
  } finally {
    server.kill();
  }
  assert.deepEqual(await ended, [0, null]);
  return result;
}

async function useCommand(place, ninefold) {
  output(place, ninefold, "init");
  await whileRunning(place, ninefold, ["app.md", "--watch"], useServer);
  assert.match(output(place, ninefold, "guide"), /^# /m);
  const seen = { documents: 0, components: 0 };
  // Own code is bundled, which after a global install is with no node_modules beside it.
  for (const file of EXAMPLES) {
    output(place, ninefold, "init", "--from", file);
    assert.match(output(place, ninefold, "test", file), /[1-9]\d* passed, 0 failed$/);
    const specification = readFileSync(join(place.cwd, file), "utf8");
    const used = await whileRunning(place, ninefold, [file, "--demo"], (started) => useDemo(started, specification));
    seen.documents += used.documents;
    seen.components += used.components;
  }
  assert.ok(seen.documents > 0 && seen.components > 0);
  assert.match(output(place, ninefold, "check", "expenses.md"), /is proven/);
  output(place, ninefold, "types", "timesheets.md");
  assert.ok(existsSync(join(place.cwd, ".ninefold-types/react/index.d.ts")));
  return `${EXAMPLES.length} examples with ${seen.documents} documents and ${seen.components} components`;
}

async function tryInstall(node, source, isGlobal) {
  const place = { cwd: mkdtempSync(join(scratch, "project-")), env: environmentFor(node) };
  writeFileSync(join(place.cwd, "package.json"), '{ "private": true }');
  const where = isGlobal ? ["--global", "--prefix", place.cwd, "--install-links"] : [];
  output(place, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...where, source);

  const modules = join(place.cwd, isGlobal ? "lib" : "", "node_modules");
  const megabytes = megabytesIn(modules);
  assert.ok(megabytes < MOST_MEGABYTES, `The install takes ${megabytes} MB`);
  assert.match(readFileSync(join(modules, "ninefold/dist/server.LICENSES.txt"), "utf8"), /^fastify /m);
  assert.match(readFileSync(join(modules, "ninefold/dist/ui/LICENSES.txt"), "utf8"), /^react /m);
  assert.ok(existsSync(join(modules, "ninefold/dist/types/index.d.ts")));
  const used = await useCommand(place, join(place.cwd, isGlobal ? "bin" : "node_modules/.bin", "ninefold"));
  if (!isGlobal) {
    writeFileSync(join(place.cwd, "consumer.mjs"), CONSUMER);
    assert.equal(output(place, "node", "consumer.mjs"), "true 0 200");
  }
  rmSync(place.cwd, { recursive: true });
  return `ok, ${Math.round(megabytes)} MB, ${used}`;
}

try {
  const nodes = process.argv.length > 2 ? process.argv.slice(2).map((path) => resolve(path)) : [process.execPath];
  const checkout = { cwd: root, env: environmentFor(process.execPath) };
  const tarball = join(scratch, output(checkout, "npm", "pack", "--silent", "--pack-destination", scratch));
  const repository = `git+${pathToFileURL(resolve(root))}#${output(checkout, "git", "rev-parse", "HEAD")}`;
  const ways = [
    ["tarball", tarball, false],
    ["tarball, global", tarball, true],
    ["git", repository, false],
    ["git, global", repository, true],
  ];
  for (const node of nodes) {
    const versions = ["node", "npm"].map((name) => `${name} ${output({ env: environmentFor(node) }, name, "-v")}`);
    for (const [name, source, isGlobal] of ways) {
      const verdict = await tryInstall(node, source, isGlobal).catch((error) => {
        process.exitCode = 1;
        return `FAILED\n${error.message}`;
      });
      console.log(`${versions.join(", ")}, ${name}: ${verdict}`);
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
