import { type Document, isCollection, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { quote } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { decodeText, errorIn } from "../kernel/text.js";
import { KEYS, type KeySchema } from "../scenario/keys.js";
import { findName, flatten, isGroup, mapPaths, type Setting } from "../scenario/settings.js";
import { besideFile, readInput } from "./files.js";
import { mapModules } from "./lab-modules.js";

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
    // An alias can make a value contain itself, which JSON refuses.
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: LIMITS.yamlAliases })));
  } catch (error) {
    throw errorIn(path, undefined, `its aliases cannot be expanded: ${(error as Error).message.split("\n")[0]}`);
  }
}

/** The library's own check for repeated keys takes quadratic time. */
function checkKeysDiffer(document: Document, errorAt: (offset: number, message: string) => Error): void {
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) throw errorAt((isNode(key) && key.range?.[0]) || 0, "a key must be a plain name");
        if (seen.has(key.value)) throw errorAt(key.range?.[0] ?? 0, `${quote(key.value)} is given twice`);
        seen.add(key.value);
      }
    },
  });
}

/** `name` is for messages. */
export function parseYaml(
  written: string,
  name: string,
): { content: unknown; originOf: (keyPath: string[]) => string } {
  const text = written.replace(/\r\n?/g, "\n");
  checkNesting(text, name);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false });
  const errorAt = (offset: number, message: string): Error => errorIn(name, lineCounter.linePos(offset).line, message);
  const [error] = document.errors;
  if (error !== undefined) throw errorAt(error.pos[0], `this is not valid YAML: ${error.message}`);
  checkKeysDiffer(document, errorAt);
  const originOf = (keyPath: string[]): string => {
    const node = isCollection(document.contents) ? document.getIn(keyPath, true) : undefined;
    return isNode(node) && node.range ? `${name}:${lineCounter.linePos(node.range[0]).line}` : name;
  };
  return { content: contentOf(document, name), originOf };
}

/** A scenario or experiment, in YAML or JSON. It is read once, since it may be a pipe. */
export class SettingsFile {
  private mayNameCode = false;

  private constructor(
    private readonly path: string,
    private readonly content: Record<string, unknown>,
    private readonly originOf: (keyPath: string[]) => string,
  ) {}

  static async read(path: string): Promise<SettingsFile> {
    const { content, originOf } = parseYaml(decodeText(await readInput(path, LIMITS.settingsFileBytes), path), path);
    if (!isGroup(content)) throw errorIn(path, undefined, 'it must hold keys and values, such as "nodes: 30"');
    return new SettingsFile(path, content, originOf);
  }

  /** Its user vouches for the modules that it names, which then count as if the command line gave them. */
  allowCode(): void {
    this.mayNameCode = true;
  }

  /** It decides which keys there are. */
  get lab(): Setting | undefined {
    const key = findName("lab", Object.keys(this.content));
    if (key === undefined) return undefined;
    if (!this.mayNameCode) return { value: this.content[key], origin: this.originOf([key]) };
    return { value: mapModules(this.content[key], (named) => besideFile(this.path, named)) };
  }

  settings(keys: ReadonlyMap<string, KeySchema>): Map<string, Setting> {
    const settings = flatten(this.content, this.originOf, keys);
    for (const [key, { value, origin }] of settings)
      settings.set(key, {
        value: mapPaths(value, keys.get(key) ?? {}, (named) => besideFile(this.path, named)),
        origin,
      });
    const { lab } = this;
    return lab === undefined ? settings : settings.set("lab", lab);
  }
}

export async function readSettingsFile(
  path: string,
  keys: ReadonlyMap<string, KeySchema> = KEYS,
): Promise<Map<string, Setting>> {
  return (await SettingsFile.read(path)).settings(keys);
}
