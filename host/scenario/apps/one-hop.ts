import { Setting } from "../../../firmware/abi/settings.js";
import { secondsToNs } from "../../kernel/kernel.js";
import { USABLE_CHANCE } from "../../planning/link-quality.js";
import type { Network } from "../network.js";
import type { App, Workload } from "./app.js";
import { Span } from "./span.js";

function oneHopApp(name: string, prepare: (network: Network) => Pick<Workload, "offer" | "cutOff" | "configure">): App {
  return {
    image: () => ({ app: name, memoryBytes: 1024 }),
    check: (): void => {},
    prepare: async ({ duration }, network) => ({
      span: new Span(secondsToNs(duration), duration),
      ...prepare(network),
    }),
  };
}

export const beacon: App = oneHopApp("beacon", ({ roles, quality }) => {
  const isAlone = (node: number): boolean => quality.linksOf(node).end[node] === quality.linksOf(node).start[node];
  return {
    offer: { isBroadcast: true },
    cutOff: {
      nodes: [...roles.keys()].filter((node) => roles[node].takesPart && isAlone(node)),
      lack: "no link to any other node",
    },
    configure: (): void => {},
  };
});

export const saturate: App = oneHopApp("saturate", ({ sources, sinks, roles, quality }) => {
  const bestSinkOf = (node: number): number =>
    sinks.reduce((best, sink) =>
      quality.exchangeChance(node, sink) > quality.exchangeChance(node, best) ? sink : best,
    );
  const sinkOf = roles.map((role, node) => (role.isSink ? node : bestSinkOf(node)));
  return {
    offer: { isBroadcast: false },
    cutOff: {
      nodes: sources.filter((node) => quality.exchangeChance(node, sinkOf[node]) < USABLE_CHANCE),
      lack: "no usable link to the sink",
    },
    configure: (address, config): void => config.set(Setting.Sink, sinkOf[address]),
  };
});
