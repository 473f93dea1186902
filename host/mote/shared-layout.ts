// What the shared engine and the rewriter that feeds it agree on.
//
//   memory:    | page 0: the image's static data, never written | mote 0 | mote 1 | ...
//   one mote:  | its mutable globals | its window: what the firmware sees from address 0 |
//
// Every export takes the mote's place in memory as an extra first argument.

import { LIMITS } from "../kernel/limits.js";

/** One word: the bytes that a mote's globals take. */
export const LAYOUT_SECTION = "motesim.shared";
export const PAGE_BYTES = 65_536;

export const RESET_EXPORT = "motesim.reset";
export const PLACE_EXPORT = "motesim.place";
export const FUEL_EXPORT = "motesim.fuel";
export const FAULT_EXPORT = "motesim.fault";
export const FAULT_ADDRESS_EXPORT = "motesim.faultAddress";

export enum Fault {
  None,
  Load,
  Store,
}

/** An image of more than a page is a gateway, and planning takes long. */
export function fuelFor(memoryBytes: number): number {
  return memoryBytes > PAGE_BYTES ? LIMITS.fuelPerGatewayHandler : LIMITS.fuelPerHandler;
}
