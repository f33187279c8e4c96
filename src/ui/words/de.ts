import type { Words } from "./en.ts";

// A label's gender and plural are unknown, so no sentence here depends on them.
export const de: Words = {
  common: {
    yes: "Ja",
    no: "Nein",
    none: "Keine",
    notSet: "Nicht angegeben",
    save: "Speichern",
    cancel: "Abbrechen",
    dismiss: "Schließen",
    edit: "Bearbeiten",
    delete: "Löschen",
    loading: "Wird geladen",
    showMore: "Mehr anzeigen",
    tryAgain: "Erneut versuchen",
    couldNotLoad: "Das konnte nicht geladen werden",
    unreachable: "Der Server ist nicht erreichbar. Prüfen Sie die Verbindung und versuchen Sie es erneut.",
    unexpected: "Etwas ist schiefgegangen. Bitte versuchen Sie es erneut.",
    restricted: "Nicht einsehbar",
    newRecord: (entity) => `${entity} anlegen`,
    plural: (entity) => entity,
  },
};
