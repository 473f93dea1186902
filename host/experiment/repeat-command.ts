import type { Settings } from "../scenario/settings.js";
import type { Subject } from "./subject.js";

/** For a POSIX shell. */
function quoted(word: string): string {
  return /^[\w.,/=+:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The command that makes one run by itself, from the folder that the sweep was started in. */
export function repeatCommand(subject: Subject, settings: Settings): string {
  const keys = subject.keysFor(subject.resolve(settings));
  const words = keys.namesFor(settings.keys()).flatMap((name) => {
    const key = keys.get(name) ?? {};
    const value = settings.get(name)?.value;
    if (value === undefined || name === "version" || JSON.stringify(value) === JSON.stringify(key.default)) return [];

    const text = typeof value === "object" ? JSON.stringify(value) : String(value);
    if (name === "lab") return [text];
    return key.flag === undefined ? ["--set", `${name}=${text}`] : [`--${name}`, text];
  });
  return ["motesim", subject.command, ...words.map(quoted)].join(" ");
}
