import type { Task } from "../../cluster/task.js";

/** A client's side of a store of named values. It makes one call at a time, and never gives up. */
export interface Registers {
  /** "" for a key that was never written. */
  read(key: string): Task<string>;
  write(key: string, value: string): Task;
}
