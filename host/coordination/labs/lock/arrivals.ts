import type { Cluster } from "../../../cluster/cluster.js";
import type { Program } from "../../../cluster/port.js";
import type { ClientMessage } from "../../lock/protocol.js";
import type { CellRig } from "./rig.js";

// In a LAN's seconds. The cell has a master by the first, and KeepAlives spread out over the second.
const [FIRST_AT, SHORTEST_SPAN] = [10, 20];
const SHARE_OF_A_MASTER = 0.25;

export interface Arrivals {
  /** When the last has come. */
  readonly endS: number;
  start(id: number, program: Program<ClientMessage>): void;
}

/** After `setUpS`, clients come at random, so slowly that their coming is not what overloads a master. */
export function arrivalsOf(
  cluster: Cluster,
  { secondS }: CellRig,
  clients: number,
  messagesEach: number,
  setUpS = 0,
): Arrivals {
  const firstS = FIRST_AT * secondS + setUpS;
  const spanS = Math.max(SHORTEST_SPAN * secondS, (clients * messagesEach * cluster.serviceS) / SHARE_OF_A_MASTER);
  return {
    endS: firstS + spanS,
    start: (id, program) => cluster.after(firstS + cluster.random() * spanS, () => cluster.start(id, program)),
  };
}
