// Collection's MAC and timing, with routes from every mote to each of the first few.

import { Setting } from "../../../firmware/abi/settings.js";
import { InputError } from "../../kernel/errors.js";
import { NO_NODE, RouteForest } from "../../planning/routes.js";
import type { App } from "./app.js";
import { collect } from "./collect.js";

export class DatagramApp implements App {
  readonly check = collect.check;
  readonly fit = collect.fit;
  /** By destination. */
  routes: RouteForest[] = [];

  constructor(private readonly hostCount: number) {}

  readonly image: App["image"] = (scenario) => {
    const { layers, memoryBytes } = collect.image(scenario);
    return { app: "datagram", layers: { ...layers, routing: "anywhere" }, memoryBytes };
  };

  readonly prepare: App["prepare"] = async (scenario, network, motes, resources) => {
    const { hostCount } = this;
    if (network.nodeCount < hostCount)
      throw new InputError(
        `the lab has ${hostCount} processes, and ${scenario.topology} only ${network.nodeCount} nodes`,
      );
    this.routes = Array.from({ length: hostCount }, (_, host) => new RouteForest(network.quality).growFrom([host]));
    for (const [to, { root }] of this.routes.entries()) {
      const from = root.subarray(0, hostCount).indexOf(NO_NODE);
      if (from >= 0)
        throw new InputError(
          `the mesh has no path from node ${network.labels[from]} to node ${network.labels[to]}: bring the nodes closer, or raise power`,
        );
    }
    const workload = await collect.prepare(scenario, network, motes, resources);
    return {
      ...workload,
      configure: (address, config, hasRebooted): void => {
        workload.configure(address, config, hasRebooted);
        config.addTable(
          Setting.PlanTable,
          this.routes.map(({ parent }) => parent[address]),
        );
        config.set(Setting.PlanWords, hostCount);
      },
    };
  };
}
