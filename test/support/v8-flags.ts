const isNode20 = process.versions.node.startsWith("20.");

/**
 * For the processes of the tests, which run much code briefly. V8 would spend a quarter of their time on optimising
 * functions that are about to go cold. Later versions of Node have no such flag. Full drills measure, and so get none.
 */
export const V8_FLAGS: readonly string[] =
  process.env.NINEFOLD_DRILLS === "full"
    ? []
    : ["--min-semi-space-size=16", "--no-flush-bytecode", ...(isNode20 ? ["--interrupt-budget=1000000"] : [])];
