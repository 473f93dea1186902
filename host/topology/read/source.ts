import { decodeText } from "../../kernel/text.js";
import { Table } from "./table.js";

/** Reads a file that another one names, relative to that one. */
export type OpenBeside = (name: string) => Promise<{ bytes: Uint8Array; path: string }>;

/** A topology file, as a reader gets it. */
export class Source {
  readonly text: string;
  private asTable?: Table;

  /** `format` is the one that the user asked for. */
  constructor(
    bytes: Uint8Array,
    readonly fileName: string,
    readonly openBeside: OpenBeside,
    readonly format?: string,
  ) {
    this.text = decodeText(bytes, fileName);
  }

  get table(): Table {
    this.asTable ??= new Table(this.text, this.fileName);
    return this.asTable;
  }
}
