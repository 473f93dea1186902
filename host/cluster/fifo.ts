/** A queue whose `shift` costs the same however long it is, which an array's does not. */
export class Fifo<Item> {
  private items: Item[] = [];
  private head = 0;

  get size(): number {
    return this.items.length - this.head;
  }

  push(item: Item): void {
    this.items.push(item);
  }

  /** It must not be empty. */
  shift(): Item {
    const item = this.items[this.head++];
    if (2 * this.head >= this.items.length) this.items = this.takeAll();
    return item;
  }

  takeAll(): Item[] {
    const rest = this.items.slice(this.head);
    [this.items, this.head] = [[], 0];
    return rest;
  }
}
