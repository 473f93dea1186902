import { BootTime } from "../../../firmware/abi/settings.js";
import { NS_PER_SECOND, secondsToNs } from "../../kernel/kernel.js";
import { RandomField } from "../../kernel/random.js";
import type { App } from "./app.js";
import { Span } from "./span.js";
import { checkSyncInterval, followsUtc, SyncSetup } from "./sync-setup.js";

export const sync: App = {
  image: (scenario) => ({ app: "sync", layers: { sync: scenario.sync }, memoryBytes: 2048 }),
  check: (scenario) => checkSyncInterval(scenario, scenario.sync_interval_s),

  async prepare(scenario, network, motes) {
    const { duration, clock } = scenario;
    const setup = new SyncSetup(scenario, network, { syncIntervalS: scenario.sync_interval_s, guardTicks: 0 });
    const offsets = new RandomField(scenario.seed, "clock offsets");
    const { kernel } = motes.world;
    const first = setup.trees.root[network.sinks[0]];
    return {
      offer: { isBroadcast: false },
      span: new Span(secondsToNs(duration), duration),
      cutOff: {
        nodes: network.sources.filter((node) => setup.trees.root[node] !== first),
        lack: `no path to node ${network.labels[first]}, and so a time of their own`,
      },
      clocks: { island: setup.trees.root, followsUtc: followsUtc(scenario), convergedUs: scenario.sync_target_us },
      configure(address, config, hasRebooted) {
        // A clock cannot be before 0, so all are ahead by the largest offset too.
        const offsetS = clock.offset_s * (1 + offsets.int32(address, 0) / 2 ** 31);
        const ticks = Math.round((kernel.nowNs / NS_PER_SECOND + offsetS) * clock.tick_hz);
        const bootTime = hasRebooted ? BootTime.Unknown : setup.isRoot(address) ? BootTime.Exact : BootTime.Rough;
        setup.configure(address, config, bootTime, ticks);
      },
    };
  },
};
