import { workerData } from "piscina";
import { Experiment } from "./experiment.js";
import { type Bundle, type Outcome, runJob } from "./job.js";
import { LocalResources } from "./local-resources.js";
import { subjectFor } from "./subject.js";

const { settings, files, ownPaths }: Bundle = workerData;
const experiment = new Experiment(settings, await subjectFor(settings.get("lab"), ownPaths));
const resources = new LocalResources(files);

export default function runOne(run: number): Promise<Outcome> {
  return runJob(experiment, run, resources);
}
