const NAMED_IMPORT = /^import (\{[^}]*\}) from ("\.[^"]*\.ts");$/gm;

/**
 * Vitest turns each use of an imported name into a call of a getter, which V8 cannot inline. This reads each once.
 * The source has no import cycles and exports no variable, so nothing else changes. Lines stay where they are.
 */
export const constantImports = {
  name: "constant-imports",
  enforce: "post",
  transform(code, path) {
    if (!path.endsWith(".ts") || path.includes("/node_modules/")) return null;
    const bind = (_, names, source, at) =>
      `import * as module_${at} from ${source}; const ${names.replaceAll(" as ", ": ")} = module_${at};`;
    return { code: code.replace(NAMED_IMPORT, bind), map: null };
  },
};
