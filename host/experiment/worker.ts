import { workerData } from "piscina";
import type { Bytes } from "../flash/store.js";
import type { Settings } from "../scenario/settings.js";
import { Experiment } from "./experiment.js";
import { type Outcome, runJob } from "./job.js";
import { LocalResources } from "./local-resources.js";

export interface WorkerData {
  readonly settings: Settings;
  readonly files: Map<string, Bytes>;
}

const { settings, files }: WorkerData = workerData;
const experiment = new Experiment(settings);
const resources = new LocalResources(files);

export default function runOne(run: number): Promise<Outcome> {
  return runJob(experiment, run, resources);
}
