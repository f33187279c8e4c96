export const own = {
  failed: "Something went wrong in this part of the page. The rest still works.",
  noEntity: "You have no access to {name}.",
} as const;
