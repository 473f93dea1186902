import { workerData } from "piscina";
import { Experiment } from "./experiment.js";
import { type Bundle, type Outcome, runJob } from "./job.js";
import { LocalResources } from "./local-resources.js";

const { settings, files }: Bundle = workerData;
const experiment = new Experiment(settings);
const resources = new LocalResources(files);

export default function runOne(run: number): Promise<Outcome> {
  return runJob(experiment, run, resources);
}
