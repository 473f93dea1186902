import { dirname, isAbsolute, join } from "node:path";
import { type Document, isCollection, isNode, LineCounter, parseDocument } from "yaml";
import { LIMITS } from "../kernel/limits.js";
import { decodeText, errorIn } from "../kernel/text.js";
import { KEYS, type KeySchema } from "../scenario/keys.js";
import { coerce, flatten, isGroup, type Setting } from "../scenario/settings.js";
import { readInput } from "./files.js";

function checkNesting(text: string, path: string): void {
  const bare = text.replace(/"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*/g, "");
  let depth = 0;
  let isTooDeep = new RegExp(
    `^ {${8 * LIMITS.nestingDepth}}.*\\S|^[ \\t]*(?:[-?:][ \\t]+){${LIMITS.nestingDepth}}`,
    "m",
  ).test(bare);
  for (const [bracket] of bare.matchAll(/[[\]{}]/g)) {
    depth = Math.max(0, depth + ("[{".includes(bracket) ? 1 : -1));
    isTooDeep ||= depth > LIMITS.nestingDepth;
  }
  if (isTooDeep)
    throw errorIn(path, undefined, `it nests deeper than ${LIMITS.nestingDepth} levels, which is the limit`);
}

function contentOf(document: Document, path: string): unknown {
  try {
    return document.toJS({ maxAliasCount: LIMITS.yamlAliases }) ?? {};
  } catch (error) {
    throw errorIn(path, undefined, `its aliases cannot be expanded: ${(error as Error).message}`);
  }
}

/** Paths in a file are relative to that file. */
export function besideFile(file: string, value: unknown, key: KeySchema): unknown {
  if (Array.isArray(value)) return value.map((item) => besideFile(file, item, key));
  const isRelativePath =
    key.isPath && typeof value === "string" && typeof coerce(value, key) === "string" && !isAbsolute(value);
  return isRelativePath && value !== "" ? join(dirname(file), value) : value;
}

/** Reads a scenario or experiment, in YAML or JSON. */
export async function readSettingsFile(
  path: string,
  keys: ReadonlyMap<string, KeySchema> = KEYS,
): Promise<Map<string, Setting>> {
  const text = decodeText(await readInput(path, LIMITS.settingsFileBytes), path).replace(/\r\n?/g, "\n");
  checkNesting(text, path);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const [error] = document.errors;
  if (error !== undefined)
    throw errorIn(path, lineCounter.linePos(error.pos[0]).line, `this is not valid YAML: ${error.message}`);
  const content = contentOf(document, path);
  if (!isGroup(content)) throw errorIn(path, undefined, 'it must hold keys and values, such as "nodes: 30"');

  const originOf = (keyPath: string[]): string => {
    const node = isCollection(document.contents) ? document.getIn(keyPath, true) : undefined;
    return isNode(node) && node.range ? `${path}:${lineCounter.linePos(node.range[0]).line}` : path;
  };
  const settings = flatten(content, originOf, keys);
  for (const [key, { value, origin }] of settings)
    settings.set(key, { value: besideFile(path, value, keys.get(key) ?? {}), origin });
  return settings;
}
