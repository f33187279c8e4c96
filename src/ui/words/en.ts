export const en = {
  common: {
    yes: "Yes",
    no: "No",
    none: "None",
    notSet: "Not set",
    save: "Save",
    cancel: "Cancel",
    dismiss: "Dismiss",
    edit: "Edit",
    delete: "Delete",
    loading: "Loading",
    showMore: "Show more",
    tryAgain: "Try again",
    couldNotLoad: "This could not be loaded",
    unreachable: "The server cannot be reached. Check your connection and try again.",
    unexpected: "Something went wrong. Please try again.",
    restricted: "Restricted",
    newRecord: (entity: string) => `New ${inSentence(entity)}`,
    plural: (entity: string) => pluralOf(entity),
  },
};

export type Words = typeof en;

/** Lowers the first letter, unless it starts an abbreviation. */
function inSentence(label: string): string {
  return /^\p{Lu}\p{Ll}/u.test(label) ? label.charAt(0).toLowerCase() + label.slice(1) : label;
}

function pluralOf(label: string): string {
  if (!/[a-z]$/i.test(label) || /(?:[^su]s|data|staff|equipment|feedback|stock|information)$/i.test(label))
    return label;
  if (/[^aeiou]y$/i.test(label)) return `${label.slice(0, -1)}ies`;
  if (/(?:s|x|z|ch|sh)$/i.test(label)) return `${label}es`;
  return /person$/i.test(label) ? `${label.slice(0, -5)}eople` : `${label}s`;
}
