import { type InputError, quote, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { decodeText, errorIn } from "../../kernel/text.js";
import { Table } from "./table.js";

/** Reads a file that another one names, relative to that one. */
export type OpenBeside = (name: string) => Promise<{ bytes: Uint8Array; path: string }>;

const NAMES_SHOWN = 8;

/** Users' names inside a message: the first few, and how many more there are. */
export function listed(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${withCommas(names.length - NAMES_SHOWN)} more` : "";
  return names.slice(0, NAMES_SHOWN).map(quote).join(", ") + more;
}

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
    readonly warnings: string[] = [],
  ) {
    this.text = decodeText(bytes, fileName);
  }

  get table(): Table {
    this.asTable ??= new Table(this.text, this.fileName);
    return this.asTable;
  }

  /** A file that this one names. Its warnings join this one's. */
  async beside(name: string, format: string): Promise<Source> {
    const { bytes, path } = await this.openBeside(name);
    return new Source(bytes, path, this.openBeside, format, this.warnings);
  }

  /** Tells the user how the file was read. */
  warn(message: string): void {
    this.warnings.push(`${this.fileName}: ${message}`);
  }

  warnLeftOut(what: string, names: readonly string[]): void {
    if (names.length > 0) this.warn(`these ${what} are left out: ${listed(names)}`);
  }

  /** For each element of XML, and each object or list of JSON: how deep it lies, and which one it is. */
  checkElement(line: number | undefined, depth: number, count: number): void {
    if (depth > LIMITS.nestingDepth)
      throw this.error(line, `it nests deeper than ${LIMITS.nestingDepth} levels, which is the limit`);
    if (count > LIMITS.documentElements)
      throw this.error(line, `it has more than ${withCommas(LIMITS.documentElements)} elements, which is the limit`);
  }

  error(line: number | undefined, message: string): InputError {
    return errorIn(this.fileName, line, message);
  }
}
