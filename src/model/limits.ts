const FILTER_CHARACTERS = 4_000;

/** The limits that no specification can change. The expression language keeps its own beside its code. */
export const LIMITS = {
  specificationBytes: 2 * 1024 * 1024,
  effectDepth: 16,
  requestBytes: 8 * 1024 * 1024,
  answerBytes: 16 * 1024 * 1024,
  /** A page ends early with the record that takes its text past this. */
  pageCharacters: 2_000_000,
  /** In the stored records that one request's write reads. */
  loadedCharacters: 100_000_000,
  textCharacters: 2_000,
  longTextCharacters: 1_000_000,
  filterCharacters: FILTER_CHARACTERS,
  /** The longest filter, at twelve bytes for each percent-encoded character, with room for the rest of the request. */
  headerBytes: FILTER_CHARACTERS * 12 + 80 * 1024,
  expandDepth: 3,
  /** In one list of a call's reply or of an inbound call. */
  payloadItems: 10_000,
  batchRequests: 500,
  queryMs: 10_000,
  printedRecords: 1000,
} as const;

export const isTooLarge = (specification: string): boolean =>
  specification.length > LIMITS.specificationBytes ||
  new TextEncoder().encode(specification).length > LIMITS.specificationBytes;
