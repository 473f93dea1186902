import { TraceEvent } from "../abi/interface";
import * as hal from "../hal";

/** A mote has no strings, so an entry is two numbers: a topic of your own choosing, and a value. */
export function log(topic: u32, value: i32): void {
  hal.trace(TraceEvent.Log, topic, value);
}
