export const home = {
  waiting: "Waiting for you",
  nothingWaits: "You are all caught up",
  nothingWaitsHint: "Whatever you can take the next step on will show here.",
  browse: "Browse",
  actionDone: "{action}: done.",
  nineSections: "The nine sections",
  nineSectionsHint:
    "This application is one Markdown file. Write under a heading, and that part comes to life. Entities are the best place to start.",
  wayToEditor:
    "An editor with a sample for each section opens from here, if you start the server with --watch and sign in as an Admin on the same computer.",
  roleMissing: "Some records or screens are hidden from you, because you lack the role {role}.",
  takeRole: "Give me the role {role}",
  sectionsOpen:
    "{count, plural, one {One section of the specification is still open} other {# sections of the specification are still open}}",
  open: "Open",
  written: "Written",
  sectionHints: {
    purpose: "A few sentences, which greet people on the home page.",
    screens: "Lists, boards, calendars, forms and figures. Until then, each entity has a list.",
    entities: "What is stored: a table of fields for each kind of record.",
    workflows: "The steps that a record goes through, and who takes them.",
    rules: "What must always hold, whoever writes.",
    permissions: "Who may read and change what. Until then, only Admins may.",
    calls: "Mail, notifications and requests to other systems.",
    errors: "What people are told when something is refused.",
    constants: "The numbers that the business may change, each in one place.",
  },
} as const;
