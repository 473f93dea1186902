import type { Command } from "commander";
import { InputError, quote } from "../kernel/errors.js";
import { choicesOf, describeDefault, type KeySchema } from "../scenario/keys.js";
import { knownKey, type Setting } from "../scenario/settings.js";
import { repeated } from "./lists.js";

type Keys = ReadonlyMap<string, KeySchema>;

/** A flag for each key that has one, and `--set` for all of them. */
export function addScenarioFlags(command: Command, keys: Keys): void {
  for (const [name, key] of keys) {
    if (key.flag === undefined) continue;
    const choices = choicesOf(key)?.join(", ");
    const fallback = describeDefault(key);
    const help = `${key.description}${choices ? `: ${choices}` : ""}${fallback ? ` (default: ${fallback})` : ""}`;
    command.option(`--${name} <${key.flag}>`, help);
  }
  command.option("--set <key=value>", "Any scenario key; repeatable. docs/scenario.md lists them", repeated);
}

/** The file's settings, overridden by the flags. In a sweep, a comma in a flag's value makes a list. */
export async function settingsFrom(
  file: string | undefined,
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

  const settings =
    file === undefined
      ? new Map<string, Setting>()
      : await (await import("../experiment/settings-file.js")).readSettingsFile(file, keys);
  // Of two keys that say one thing, a flag for either overrides the file's other.
  for (const pair of [
    ["seed", "seeds"],
    ["area", "spacing"],
    ["sink", "sinks"],
  ]) {
    if (pair.some((name) => texts.has(name))) for (const name of pair) settings.delete(name);
  }
  if (texts.has("topology")) for (const name of ["nodes", "area", "spacing", "format"]) settings.delete(name);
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
