import type { WebMessage } from "../../balancing/web/balancer.js";
import type { Port, Process } from "../../cluster/port.js";
import { Bell, sleep, startTask, type Task } from "../../cluster/task.js";
import type { Cell, LockClient } from "../../coordination/lock/client.js";
import { type Handle, unless } from "../../coordination/lock/handle.js";
import type { ClientMessage, Sequencer } from "../../coordination/lock/protocol.js";
import { becomePrimary, openMaking, Reader, Sessioned } from "../../coordination/lock/uses.js";
import { isRpc, RpcPeer } from "../../coordination/rpc-peer.js";
import { BlockClient, type Peer, type Store } from "../blocks/client.js";
import { Driver } from "../mapreduce/driver.js";
import type { WorkerMessage } from "../mapreduce/worker.js";
import {
  blocksOf,
  type Manifest,
  manifestFrom,
  PATHS,
  READINGS_FILE,
  type SinkMessage,
  withBlock,
} from "./protocol.js";

export type GatewayMessage = SinkMessage | ClientMessage | WorkerMessage | WebMessage<string>;

export interface GatewayOptions {
  readonly cell: Cell;
  readonly store: Store;
  readonly totalsEveryS: number;
  /** Without that, its blocks do not carry its lock's generation, and a deposed primary can overwrite its successor's. */
  readonly isFenced: boolean;
}

const LOST_OFFICE = ["session-expired", "stale-sequencer"] as const;

/** Every server answers queries from the published totals. The one that holds the lock also stores and adds up. */
export class GatewayServer implements Process<GatewayMessage> {
  /** While it believes that it is the primary. */
  lock?: Handle;
  private readonly peer: Peer;
  private readonly blocks: BlockClient;
  private readonly session: Sessioned;
  private reader!: Reader;
  private onOffer?: (from: number, offer: SinkMessage & { type: "readings" }) => void;

  constructor(
    private readonly port: Port<GatewayMessage>,
    private readonly options: GatewayOptions,
  ) {
    this.peer = new RpcPeer(port);
    this.blocks = new BlockClient(this.peer, options.store);
    this.session = new Sessioned(port, options.cell, (client) => unless(LOST_OFFICE, this.stand(client)));
  }

  receive(from: number, message: GatewayMessage): void {
    if (isRpc(message)) this.peer.receive(from, message as WorkerMessage);
    else if (message.type === "readings") this.onOffer?.(from, message);
    else if (message.type !== "request") this.session.receive(from, message as ClientMessage);
    else {
      const { number, address } = message;
      startTask(unless(LOST_OFFICE, this.reader.read(PATHS.totals)), (body) =>
        this.port.send(from, { type: "response", number, isOk: body !== undefined, body }, address === undefined),
      );
    }
  }

  private *stand(client: LockClient): Task {
    const { port } = this;
    this.reader = new Reader(client);
    const { handle, sequencer } = yield* becomePrimary(client, PATHS.primary, `P${port.id}`);
    this.lock = handle;
    port.note("primary");
    const [manifestFile, totalsFile] = [
      yield* openMaking(client, PATHS.manifest),
      yield* openMaking(client, PATHS.totals, { create: { contents: "[]" } }),
    ];
    for (const file of [manifestFile, totalsFile]) file.setSequencer(sequencer);
    const state = { manifest: manifestFrom((yield* manifestFile.getContentsAndStat()).contents) };
    startTask(unless(LOST_OFFICE, this.publish(client, totalsFile, state)));
    yield* this.store(manifestFile, sequencer, state);
  }

  /** A block counts once the manifest has it, and only then does the sink hear. */
  private *store(manifestFile: Handle, sequencer: Sequencer, state: { manifest: Manifest }): Task {
    const generation = this.options.isFenced ? sequencer.generation : 0;
    const offered = new Bell();
    let latest = { sink: 0, first: 0, readings: [] as readonly unknown[] };
    this.onOffer = (sink, offer): void => {
      latest = { sink, ...offer };
      offered.ring();
    };
    for (;;) {
      yield* offered.wait();
      const [{ sink, first, readings }, { manifest }] = [latest, state];
      const fresh = first > manifest.readingCount ? [] : readings.slice(manifest.readingCount - first);
      if (fresh.length > 0) {
        const index = manifest.runs.reduce((sum, [, count]) => sum + count, 0);
        if (!(yield* this.blocks.put({ file: READINGS_FILE, index, generation }, fresh))) return;
        const longer = withBlock(manifest, generation, fresh.length);
        yield* manifestFile.setContents(JSON.stringify(longer));
        state.manifest = longer;
      }
      this.port.send(sink, { type: "kept", count: state.manifest.readingCount });
    }
  }

  private *publish(client: LockClient, totalsFile: Handle, state: { manifest: Manifest }): Task {
    const driver = new Driver(this.peer, this.blocks);
    for (let published: Manifest | undefined; !client.hasExpired; yield* sleep(this.port, this.options.totalsEveryS)) {
      if (published === state.manifest) continue;
      published = state.manifest;
      yield* totalsFile.setContents(JSON.stringify(yield* driver.run("totals", blocksOf(published), "balanced")));
    }
  }
}
