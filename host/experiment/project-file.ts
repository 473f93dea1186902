// firmware.yaml: the settings, metrics and layers of a user's firmware.

import { existsSync } from "node:fs";
import { quote, suggest } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { columnKey, decodeText } from "../kernel/text.js";
import { HANDLERS } from "../mote/core.js";
import { OWN_NAME, type OwnFirmware } from "../mote/image.js";
import { OWN_KEY } from "../scenario/keys.js";
import { describeBadValue } from "../scenario/parse.js";
import { coerce, findName, isGroup, settingError } from "../scenario/settings.js";
import { besideFile, readInput } from "./files.js";
import { parseYaml } from "./settings-file.js";

export const PROJECT_FILE = "firmware.yaml";
const LAYERS = ["mac", "sync", "routing", "setup", "traffic", "schedule"];
// A metric is read by calling its export, and these are the platform's.
const PLATFORM_EXPORTS: readonly string[] = [...HANDLERS, "networkTicks", "memory"];

/** Names are as the user wrote them, which is how the firmware spells them. */
export interface Project extends Pick<OwnFirmware, "settings" | "metrics"> {
  /** By layer, a file relative to the project's folder. */
  readonly layers: Readonly<Record<string, string>>;
}

export const EMPTY_PROJECT: Project = { settings: [], metrics: [], layers: {} };

export async function readProjectFile(path: string): Promise<Project> {
  const { content, originOf } = parseYaml(decodeText(await readInput(path, LIMITS.settingsFileBytes), path), path);
  const refuse = (keyPath: string[], message: string): never => {
    throw settingError(originOf(keyPath), message);
  };
  /** Keys and columns are read in any letter case. */
  const checkDiffer = (names: readonly string[], at: string[]): void => {
    for (const [index, name] of names.entries()) {
      const earlier = names.slice(0, index).find((other) => columnKey(other) === columnKey(name));
      if (earlier === name) refuse(at, `${name} is given twice`);
      if (earlier !== undefined) refuse(at, `${earlier} and ${name} would be one column: rename one`);
    }
  };
  /** As [our spelling, value, where it stands]. */
  const entriesOf = (
    group: unknown,
    at: string[],
    nameOf: (written: string, at: string[]) => string,
  ): [string, unknown, string[]][] => {
    if (group === null || group === undefined) return [];
    if (!isGroup(group)) return refuse(at, `${at[0] ?? "it"} must hold names and values`);
    const names = Object.keys(group).map((written) => nameOf(written, [...at, written]));
    checkDiffer(names, at);
    return Object.entries(group).map(([written, value], index) => [names[index], value, [...at, written]]);
  };
  const oneOf =
    (known: string[]) =>
    (written: string, at: string[]): string =>
      findName(written, known) ?? refuse(at, `unknown key ${quote(written)}: ${suggest(written, known)}`);
  const ownName = (written: unknown, at: string[]): string =>
    typeof written === "string" && OWN_NAME.test(written)
      ? written
      : refuse(at, `${quote(written)} cannot be a name: use up to 40 letters, digits and _, starting with a letter`);

  const project = { ...EMPTY_PROJECT };
  for (const [part, value, at] of entriesOf(content, [], oneOf(Object.keys(EMPTY_PROJECT)))) {
    if (Object.keys(typeof value === "object" ? (value ?? {}) : {}).length > LIMITS.ownNames)
      refuse(at, `${part} has more than ${LIMITS.ownNames} names, which is the limit`);
    if (part === "metrics") {
      project.metrics = [...new Set([value ?? []].flat().map((name) => ownName(name, at)))];
      checkDiffer(project.metrics, at);
      const taken = project.metrics.find((name) => PLATFORM_EXPORTS.includes(name));
      if (taken !== undefined) refuse(at, `${taken} is an export that the platform uses: give the metric another name`);
    }
    if (part === "settings") {
      project.settings = entriesOf(value, at, ownName).map(([name, written, place]) => {
        const usual = coerce(written, OWN_KEY) as number;
        return usual === (usual | 0) ? [name, usual] : refuse(place, describeBadValue(name, OWN_KEY, usual));
      });
    }
    if (part === "layers") {
      const layers = entriesOf(value, at, oneOf(LAYERS));
      for (const [layer, file, place] of layers)
        if (typeof file !== "string" || !existsSync(besideFile(path, file)))
          refuse(place, `the file for ${layer}, ${quote(file)}, does not exist`);
      project.layers = Object.fromEntries(layers);
    }
  }
  return project;
}
