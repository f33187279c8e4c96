const LANGUAGE = ["model", "expr", "messages"];

/** What each folder of `src/` may import. docs/contributing/architecture.md gives the reasons. */
const layers = {
  messages: [],
  expr: ["messages"],
  model: ["expr", "messages"],
  compiler: LANGUAGE,
  authoring: ["compiler", ...LANGUAGE],
  analysis: ["plan", ...LANGUAGE],
  sql: ["plan", ...LANGUAGE],
  plan: LANGUAGE,
  protocol: ["model", "expr"],
  engine: ["plan", "protocol", "sql", ...LANGUAGE],
  adapters: ["engine/context/(ports|printer|topics)", "engine/scheduling", "sql", ...LANGUAGE],
  features: ["engine", "plan", "protocol", "sql", ...LANGUAGE],
  schema: ["features", "engine", "plan", "sql", ...LANGUAGE],
  service: ["features", "engine", "plan", "protocol", ...LANGUAGE],
  // It reads and writes no record itself: that goes through `service`.
  http: [
    "service",
    "features",
    "engine/(context|scheduling)",
    "engine/storage/(current-model|file-holders)",
    "engine/write/(command|idempotency|error-messages)",
    "plan",
    "protocol",
    ...LANGUAGE,
  ],
  host: ["compiler", "adapters", "schema", "service", "http", "features", "engine", "protocol", ...LANGUAGE],
  lsp: ["adapters/files/folder", "authoring", "compiler", "analysis", ...LANGUAGE],
  editor: [
    ...["host", "lsp", "authoring", "compiler", "analysis", "schema", "http", "service", "features", "engine"],
    ...["protocol", ...LANGUAGE],
  ],
  cli: [
    "editor",
    "host",
    "lsp",
    "authoring",
    "compiler",
    "analysis",
    "schema",
    "http",
    "features",
    "engine",
    ...LANGUAGE,
  ],
  library: ["host"],
  ui: ["ui-module", "authoring", "protocol", "expr", "messages"],
};

/** The folders of `src/ui/`, from the bottom. */
const UI_LAYERS = ["words", "kit", "data", "fields", "own", "screens", "app", "editor"];

module.exports = {
  forbidden: [
    ...Object.entries(layers).map(([layer, allowed]) => ({
      name: `${layer}-imports`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[layer, ...allowed].join("|")})[/.]` },
    })),
    ...UI_LAYERS.map((layer, level) => ({
      name: `ui-${layer}-imports`,
      severity: "error",
      from: { path: `^src/ui/${layer}/` },
      to: { path: "^src/ui/", pathNot: `^src/ui/(${UI_LAYERS.slice(0, level + 1).join("|")})/` },
    })),
    {
      name: "no-io-in-pure-layers",
      severity: "error",
      from: { path: "^src/(messages|expr|model|compiler|authoring|plan|sql|protocol|ui|lsp(?!/node))/" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "no-authoring-in-the-users-bundle",
      severity: "error",
      from: { path: "^src/ui/(?!editor/)" },
      to: { path: "^src/authoring/|node_modules/@codemirror/" },
    },
    { name: "no-cycles", severity: "error", from: { path: "^src/" }, to: { circular: true } },
    {
      name: "no-zod-in-the-browser",
      severity: "error",
      from: { path: "^src/ui/" },
      to: {
        path: "^src/protocol/(schema|wire|accounts|transfer|logged-call)\\.ts$",
        dependencyTypesNot: ["type-only"],
      },
    },
    {
      name: "no-transport-in-service",
      severity: "error",
      from: { path: "^src/service/" },
      to: { path: "node_modules/@?fastify|^(node:)?https?$" },
    },
    { name: "no-unresolved", severity: "error", from: {}, to: { couldNotResolve: true, pathNot: "^ninefold:ui$" } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
