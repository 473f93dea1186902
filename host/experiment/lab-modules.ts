// The value of `lab` may name modules of the user's, beside our labs.

import { sha256 } from "../flash/store.js";
import type { Bundle } from "./job.js";

export function isModule(name: unknown): boolean {
  return /\.m?js$/i.test(String(name));
}

export function mapModules(lab: unknown, rewrite: (path: string) => string): unknown {
  if (Array.isArray(lab)) return lab.map((one) => mapModules(one, rewrite));
  return isModule(lab) ? rewrite(String(lab).trim()) : lab;
}

/** By the path that the settings give each, the digest of its text. */
export function moduleDigestsOf({ settings, files }: Bundle): Map<string, string> {
  const digests = new Map<string, string>();
  mapModules(settings.get("lab")?.value, (path) => {
    digests.set(path, sha256(files.get(path) ?? ""));
    return path;
  });
  return digests;
}
