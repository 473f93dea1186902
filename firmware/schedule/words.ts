import { reserve } from "../os/arena";

/** An array of 32-bit integers, as a view on memory. */
@unmanaged
export class Words {
  [key: number]: i32;

  static zeroed(count: i64): Words {
    return changetype<Words>(reserve(u64(count) << 2));
  }

  copy(from: Words, count: i32): void {
    for (let index = 0; index < count; index++) this[index] = from[index];
  }

  fill(value: i32, count: i32): void {
    for (let index = 0; index < count; index++) this[index] = value;
  }

  @operator("[]")
  get(index: i32): i32 {
    return load<i32>(changetype<usize>(this) + (usize(index) << 2));
  }

  @operator("[]=")
  set(index: i32, value: i32): void {
    store<i32>(changetype<usize>(this) + (usize(index) << 2), value);
  }
}
