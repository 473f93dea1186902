import { InputError } from "../kernel/errors.js";
import { NoiseModel } from "../radio/noise-model.js";
import type { Resources } from "../scenario/resources.js";
import type { NetworkBuilder } from "../scenario/scripting/network-builder.js";
import { Simulation } from "../scenario/scripting/simulation.js";
import type { Setting } from "../scenario/settings.js";
import type { World } from "../scenario/world.js";
import { LocalResources } from "./local-resources.js";
import { type WarningHandler, worldFromSettings } from "./run.js";

export interface SimulationOptions {
  /** A network made in code, in place of a generated one or a file. */
  readonly network?: NetworkBuilder;
  /** False keeps every mote off until its `bootAt`. */
  readonly autoBoot?: boolean;
  /** Hears of cut-off nodes and the like. By default they go to `console.warn`. */
  readonly onWarning?: WarningHandler;
}

/** Stands a built network in for the files that a scenario would name. */
function useNetwork(network: NetworkBuilder, settings: Map<string, Setting>, resources: Resources): void {
  const { layout, noiseSamplesDbm } = network.build();
  const claim = (key: string, name: string): void => {
    if (settings.has(key))
      throw new InputError(`${key} is given both in the settings and by the network: leave one out`);
    settings.set(key, { value: name });
  };
  claim("topology", "the built network");
  resources.layout = async () => layout;
  if (noiseSamplesDbm === undefined) return;
  claim("noise", "the noise trace");
  resources.noiseModel = async (name) => new NoiseModel(noiseSamplesDbm, name);
}

export async function prepareWorld(
  settings: Map<string, Setting>,
  network: NetworkBuilder | undefined,
  onWarning: WarningHandler,
): Promise<{ world: World; resources: LocalResources }> {
  const resources = new LocalResources();
  if (network !== undefined) useNetwork(network, settings, resources);
  return { world: await worldFromSettings(settings, resources, onWarning), resources };
}

export async function createSimulation(
  settings: Map<string, Setting>,
  options: SimulationOptions,
  onWarning: WarningHandler,
): Promise<Simulation> {
  const { world } = await prepareWorld(settings, options.network, onWarning);
  world.power.bootsByItself = options.autoBoot ?? true;
  return new Simulation(world, onWarning);
}
