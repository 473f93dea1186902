import type { Command } from "commander";
import type { SettingsFile } from "../experiment/settings-file.js";
import { InputError, quote } from "../kernel/errors.js";
import { choicesOf, describeDefault, type KeySchema } from "../scenario/keys.js";
import { knownKey, type Setting } from "../scenario/settings.js";
import { repeated } from "./lists.js";

type Keys = ReadonlyMap<string, KeySchema>;

/** A flag for each key that has one, and `--set` for all of them. */
export function addScenarioFlags(
  command: Command,
  keys: Keys,
  setHelp = "Any scenario key; repeatable. docs/scenario.md lists them",
): void {
  for (const [name, key] of keys) {
    if (key.flag === undefined) continue;
    const choices = choicesOf(key)?.join(", ");
    const fallback = describeDefault(key);
    const help = `${key.description}${choices ? `: ${choices}` : ""}${fallback ? ` (default: ${fallback})` : ""}`;
    command.option(`--${name} <${key.flag}>`, help);
  }
  command.option("--set <key=value>", setHelp, repeated);
}

/** The file's settings, overridden by the flags. In a sweep, a comma in a flag's value makes a list. */
export async function settingsFrom(
  file: string | SettingsFile | undefined,
  flags: Record<string, unknown>,
  keys: Keys,
  isSweep: boolean,
): Promise<Map<string, Setting>> {
  const texts = new Map<string, string>();
  for (const [name, key] of keys)
    if (key.flag !== undefined && flags[name] !== undefined) texts.set(name, String(flags[name]));
  for (const pair of (flags.set ?? []) as string[]) {
    const split = pair.indexOf("=");
    if (split < 1) throw new InputError(`--set takes key=value, such as csma.retries=0, not ${quote(pair)}`);
    texts.set(knownKey(pair.slice(0, split), undefined, keys), pair.slice(split + 1));
  }

  const settings = (await openFile(file))?.settings(keys) ?? new Map<string, Setting>();
  // Of two keys that say one thing, a flag for either overrides the file's other.
  for (const pair of [
    ["seed", "seeds"],
    ["area", "spacing"],
    ["sink", "sinks"],
  ]) {
    if (pair.some((name) => texts.has(name))) for (const name of pair) settings.delete(name);
  }
  if (texts.has("topology"))
    for (const name of [keys.has("lab") ? "" : "nodes", "area", "spacing", "format"]) settings.delete(name);
  for (const [name, text] of texts) {
    if (keys.get(name)?.type === "array" && /^\s*[[{]/.test(text)) {
      settings.set(name, {
        value: (await import("../experiment/settings-file.js")).parseYaml(text, `--set ${name}`).content,
      });
      continue;
    }
    const isList = text.includes(",") && name !== "seeds" && (isSweep || !keys.get(name)?.isPath);
    settings.set(name, { value: isList ? text.split(",").map((item) => item.trim()) : text });
  }
  return settings;
}

async function openFile(file: string | SettingsFile | undefined): Promise<SettingsFile | undefined> {
  return typeof file === "string" ? (await import("../experiment/settings-file.js")).SettingsFile.read(file) : file;
}

/** The file, and the lab that the flags or else the file name. */
export async function labFrom(
  path: string | undefined,
  flags: { lab?: string; set?: string[]; allowCode?: boolean },
): Promise<{ file?: SettingsFile; lab?: Setting }> {
  const text = flags.set?.findLast((pair) => /^lab=/i.test(pair))?.slice("lab=".length) ?? flags.lab;
  const file = await openFile(path);
  if (flags.allowCode) file?.allowCode();
  return { file, lab: text === undefined ? file?.lab : { value: text.split(",") } };
}
