// A store of balances under strict two-phase locking. A transaction that meets a lock votes no, so none can deadlock.

import type { Disk } from "../../cluster/port.js";
import type { Resource } from "./protocol.js";

/** Amounts to add, by account. Adding 0 reads it. */
export type Changes = readonly (readonly [account: string, amount: number])[];

interface Account {
  readonly balance: number;
  /** The transaction that wrote it, so that a commit which runs again changes nothing. */
  readonly writer?: string;
}

export class Accounts implements Resource<Changes, number[]> {
  private readonly holders = new Map<string, string>();
  private readonly pending = new Map<string, Changes>();

  constructor(
    private readonly disk: Disk,
    private readonly openingBalance: number,
  ) {}

  balanceOf(account: string): number {
    return this.read(account).balance;
  }

  /** It reads the balances before the change, and refuses to take one below 0. */
  prepare(id: string, changes: Changes): { reading: number[] } | undefined {
    const isBarred = ([account, amount]: Changes[number]): boolean =>
      this.holders.has(account) || (this.read(account).writer !== id && this.balanceOf(account) + amount < 0);
    if (changes.some(isBarred)) return undefined;
    for (const [account] of changes) this.holders.set(account, id);
    this.pending.set(id, changes);
    return { reading: changes.map(([account]) => this.balanceOf(account)) };
  }

  commit(id: string): void {
    for (const [account, amount] of this.pending.get(id) ?? []) {
      if (amount !== 0 && this.read(account).writer !== id)
        this.disk.write(`account/${account}`, { balance: this.balanceOf(account) + amount, writer: id });
    }
    this.abort(id);
  }

  abort(id: string): void {
    for (const [account] of this.pending.get(id) ?? []) this.holders.delete(account);
    this.pending.delete(id);
  }

  private read(account: string): Account {
    return this.disk.read<Account>(`account/${account}`) ?? { balance: this.openingBalance };
  }
}
