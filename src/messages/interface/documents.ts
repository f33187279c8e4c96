export const documents = { documents: "Documents", print: "Print", printing: "Printing…" } as const;
