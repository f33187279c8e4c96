export const guest = {
  dead: "This link does not work",
  why: "It may have expired, or been replaced by a newer one.",
  whatToDo:
    "If you copied it, check that you have all of it. Otherwise look for a later message from us, or ask us for a new link.",
  needsAccount: "This link needs an account",
  comeBack: "Sign in, and then come back to this tab.",
  signIn: "Sign in",
  byLink: "By link",
  done: "Thank you",
  spent: "That is done, and you can close this page.",
  keep: "Keep the address of this page to come back to it.",
  signedIn: "You are signed in as {name}, so this page may show more than a guest sees.",
  open: "Open link",
  copy: "Copy",
  copied: "The link is copied.",
} as const;
