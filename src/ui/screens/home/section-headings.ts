/** As they stand in a specification, whatever the reader's language. */
export const SECTION_HEADINGS = [
  { name: "purpose", heading: "What the product does and for whom" },
  { name: "screens", heading: "Screens and routes" },
  { name: "entities", heading: "Entities and their fields" },
  { name: "workflows", heading: "States and transitions" },
  { name: "rules", heading: "Validation rules" },
  { name: "permissions", heading: "Roles and permissions" },
  { name: "calls", heading: "The calls it makes" },
  { name: "errors", heading: "The error catalogue" },
  { name: "constants", heading: "Business constants and limits" },
] as const;
