export const opening = {
  title: "One moment",
  preparing: "The next page is being prepared. You will be taken there as soon as it is ready.",
  slow: "This is taking longer than usual. What you did has been saved, so you can wait or come back later.",
  failedTitle: "The next page could not be opened",
  failed: "What you did has been saved, but the page that was to follow is not available.",
  demo: "A demo sends no calls, so here that page will not come.",
  stopWaiting: "Stop waiting",
  useEarlier: "Open the earlier link",
} as const;
