// Memory whose size depends on the configuration. It is handed out zeroed, from the bottom up.

import { Table, TraceEvent } from "../abi/interface";
import * as hal from "../hal";

let arenaEnd: usize = (__heap_base + 7) & ~7;

function limitBytes(): u64 {
  return MEMORY_BYTES > 0 ? u64(MEMORY_BYTES) : u64(memory.size()) << 16;
}

export function spareBytes(): u64 {
  return limitBytes() - u64(arenaEnd);
}

/** The end of what has been handed out. */
export function arenaMark(): usize {
  return arenaEnd;
}

/** Takes back all that was handed out since the mark. */
export function releaseTo(mark: usize): void {
  while (arenaEnd > mark) {
    arenaEnd -= 8;
    store<u64>(arenaEnd, 0);
  }
}

export function reserve(bytes: u64): usize {
  const start = arenaEnd;
  const end = (u64(start) + bytes + 7) & ~7;
  if (end > limitBytes()) {
    // The host of an image that is sized to its problem answers this by growing the memory.
    hal.trace(TraceEvent.TableFull, Table.Memory, u32(min<u64>(end, u32.MAX_VALUE)));
    if (end > limitBytes()) unreachable();
  }
  arenaEnd = usize(end);
  return start;
}
