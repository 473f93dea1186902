// What mutate.js bundles: one seed of a lab's check, without the cost of reading its settings again.

import { loadLabs } from "../../host/experiment/lab-subject.js";
import { LocalResources } from "../../host/experiment/local-resources.js";
import { runLabScenario } from "../../host/scenario/labs/run.js";

export { Violation } from "../../host/scenario/labs/run.js";

export async function runnerOf(settings) {
  const labs = await loadLabs({ value: settings.lab });
  const given = Object.entries({ ...settings, faults: "random" }).map(([key, value]) => [key, { value }]);
  const [scenario, resources] = [labs.resolve(new Map(given)), new LocalResources()];
  return (seed) => runLabScenario(labs.labOf(scenario), { ...scenario, seed }, resources);
}
