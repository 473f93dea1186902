import { buildDigest, sha256 } from "../flash/store.js";
import { mapPaths } from "../scenario/settings.js";
import type { Experiment } from "./experiment.js";
import type { LocalResources } from "./local-resources.js";

/** Digests of all that decides an experiment's rows. Rows go together only if every one agrees. */
export interface Identity {
  readonly settings: string;
  /** Of their content, wherever they lie. */
  readonly input_files: string;
  /** The simulator and its bundled firmware. */
  readonly build: string;
}

/** Reads and compiles every input on the way, so that a bad one is refused before the first run. */
export async function identify(experiment: Experiment, resources: LocalResources): Promise<Identity> {
  for (const point of experiment.points()) await experiment.subject.readInputs(point, resources);
  const named: string[] = [];
  const settings = Object.entries(experiment.withDefaults()).map(([key, value]) => [
    key,
    mapPaths(value, experiment.schemaOf(key), (path) => {
      named.push(path);
      return experiment.fileLabel(key, path) ?? "a file";
    }),
  ]);
  const digestOf = (path: string): string => sha256(resources.files.get(path) ?? "");
  // A file may name another, which the settings never mention.
  const contents = [named.map(digestOf), [...new Set([...resources.files.keys()].map(digestOf))].sort()];
  return {
    settings: sha256(JSON.stringify(settings)),
    input_files: sha256(JSON.stringify(contents)),
    build: await buildDigest(),
  };
}
