import type { Bytes } from "../flash/store.js";
import { InputError, RunError } from "../kernel/errors.js";
import type { Settings } from "../scenario/settings.js";
import type { Experiment } from "./experiment.js";
import type { LocalResources } from "./local-resources.js";
import type { AnyRow } from "./subject.js";

/** All that another thread or machine needs to make any run of a sweep. */
export interface Bundle {
  readonly settings: Settings;
  /** By the path that the settings give. */
  readonly files: Map<string, Bytes>;
  /** For one that came from a queue: by the settings' path, where the worker has each module. It runs no other. */
  readonly ownPaths?: ReadonlyMap<string, string>;
}

/** What one run of a sweep came to. It crosses threads and machines, so it is plain data. */
export interface Outcome {
  readonly row?: AnyRow;
  /** Only a lab whose protocol broke a promise has `counts`. */
  readonly failure?: { readonly message: string; readonly isBadInput: boolean; readonly counts?: AnyRow };
  readonly warnings: readonly string[];
}

/** Makes runs, by number. */
export interface Executor {
  /** How many to keep under way. */
  readonly capacity: number;
  /** A rejection ends the sweep; a run that merely fails is an outcome. */
  run(run: number): Promise<Outcome>;
  close(): Promise<void>;
}

export function failureOf(error: unknown): Outcome["failure"] {
  const isExpected = error instanceof InputError || error instanceof RunError;
  return {
    message: isExpected ? error.message : String(error),
    isBadInput: error instanceof InputError,
    counts: (error as { row?: AnyRow }).row,
  };
}

export async function runJob(experiment: Experiment, run: number, resources: LocalResources): Promise<Outcome> {
  const warnings: string[] = [];
  try {
    const onWarning = (warning: string): number => warnings.push(warning);
    return {
      row: await experiment.subject.run(experiment.scenarioOf(run), resources, onWarning),
      warnings,
    };
  } catch (error) {
    return { failure: failureOf(error), warnings };
  }
}
