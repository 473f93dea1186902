import { Setting } from "../../../firmware/abi/settings.js";
import { secondsToNs } from "../../kernel/kernel.js";
import { USABLE_CHANCE } from "../../planning/link-quality.js";
import type { Network } from "../network.js";
import type { App, Workload } from "./app.js";

function oneHopApp(name: string, isBroadcast: boolean, cutOffOf: (network: Network) => Workload["cutOff"]): App {
  return {
    image: () => ({ app: name, memoryBytes: 1024 }),
    check: (): void => {},
    prepare: async (scenario, network) => ({
      offer: { isBroadcast },
      endNs: secondsToNs(scenario.duration),
      workingS: scenario.duration,
      cutOff: cutOffOf(network),
      configure: (_address, config): void => config.set(Setting.Sink, network.sink),
    }),
  };
}

export const beacon: App = oneHopApp("beacon", true, ({ links }) => ({
  nodes: [...links.end.keys()].filter((node) => links.end[node] === links.start[node]),
  lack: "no link to any other node",
}));

export const saturate: App = oneHopApp("saturate", false, ({ labels, sink, quality }) => ({
  nodes: [...labels.keys()].filter((node) => node !== sink && quality.exchangeChance(node, sink) < USABLE_CHANCE),
  lack: "no usable link to the sink",
}));
