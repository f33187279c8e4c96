export const mail = {
  delayed: "A mail has not been delivered yet",
  failed: "A mail could not be delivered",
  unconfirmed: "A mail may not have been delivered",
  unkept: "{document} has not been kept",
  to: "To {addresses}",
} as const;
