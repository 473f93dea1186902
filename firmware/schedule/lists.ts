import { reserve } from "../os/arena";
import { Words } from "./words";

/** A list of words for each node, as chains of (word, next) pairs. A cursor is a pair's address, 0 past the end. */
@unmanaged
export class Lists {
  private firsts!: Words;
  private lasts!: Words;
  private lengths!: Words;

  static empty(nodeCount: i32): Lists {
    const lists = changetype<Lists>(reserve(offsetof<Lists>()));
    lists.firsts = Words.zeroed(nodeCount);
    lists.lasts = Words.zeroed(nodeCount);
    lists.lengths = Words.zeroed(nodeCount);
    return lists;
  }

  static wordAt(cursor: usize): u32 {
    return load<u32>(cursor);
  }

  static after(cursor: usize): usize {
    return load<u32>(cursor, 4);
  }

  append(node: i32, word: u32): void {
    const pair = reserve(8);
    store<u32>(pair, word);
    this.lengths[node] += 1;
    if (this.firsts[node] === 0) this.firsts[node] = i32(pair);
    else store<u32>(this.lasts[node], pair, 4);
    this.lasts[node] = i32(pair);
  }

  lengthOf(node: i32): i32 {
    return this.lengths[node];
  }

  cursorAt(node: i32, index: i32): usize {
    let cursor = usize(this.firsts[node]);
    for (let skipped = 0; skipped < index && cursor !== 0; skipped++) cursor = Lists.after(cursor);
    return cursor;
  }
}
