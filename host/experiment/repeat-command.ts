import { KEYS } from "../scenario/keys.js";
import type { Settings } from "../scenario/settings.js";

/** For a POSIX shell. */
function quoted(word: string): string {
  return /^[\w.,/=+:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The command that makes one run by itself, from the folder that the sweep was started in. */
export function repeatCommand(settings: Settings): string {
  const words = KEYS.namesFor(settings.keys()).flatMap((name) => {
    const key = KEYS.get(name) ?? {};
    const value = settings.get(name)?.value;
    if (value === undefined || name === "version" || JSON.stringify(value) === JSON.stringify(key.default)) return [];
    const text = typeof value === "object" ? JSON.stringify(value) : String(value);
    return key.flag === undefined ? ["--set", `${name}=${text}`] : [`--${name}`, text];
  });
  return ["motesim", "run", ...words.map(quoted)].join(" ");
}
