import { quote, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { errorIn } from "../../kernel/text.js";

const WHOLE_NUMBER = /^\+?(\d{1,15})(?:[.,]0{1,2})?$/;

// As NumPy and spreadsheets write whole numbers. Without the plus, 1e5 could be a name in hex.
const SCIENTIFIC = /^\d(?:[.,]\d+)?e\+0?\d$/i;

// What programs and spreadsheets write for a value that they do not have.
const NO_VALUE = /^(?:n\/a|nan|-?inf|null|undefined|<na>|[-?]+|#(?:n\/a|[\w/]+[!?]))$/i;
// These could be names, but not among numbers.
const PERHAPS_NO_VALUE = /^(?:na|none|nil)$/i;

export function standsForNoValue(text: string): boolean {
  return text === "" || NO_VALUE.test(text) || PERHAPS_NO_VALUE.test(text);
}

/** Spellings of one id agree in this: 7, 07 and 7.0 are one node, and so are A1 and a1. */
export function idKey(written: string): string {
  const label = /^[ -~]*$/.test(written) ? written : written.normalize("NFKC");
  const digits = WHOLE_NUMBER.exec(label)?.[1];
  return digits === undefined ? label.toLowerCase() : String(Number(digits));
}

/** Our own CSV files guard text that looks like a formula with an apostrophe. */
export function unguarded(cell: string): string {
  return cell.startsWith("'") ? cell.replace(/^'(?=[=+\-@])/, "") : cell;
}

export function isWholeNumber(label: string): boolean {
  return WHOLE_NUMBER.test(plainWhole(label));
}

function plainWhole(label: string): string {
  return SCIENTIFIC.test(label) ? String(Number(label.replace(",", "."))) : label;
}

/** Collects a file's ids in the order in which they appear, then sorts them into addresses. */
export class NodeIds {
  private readonly indexByKey = new Map<string, number>();
  private readonly labels: string[] = [];
  private doubtful?: { label: string; line: number | undefined };

  constructor(private readonly fileName: string) {}

  get count(): number {
    return this.labels.length;
  }

  labelAt(index: number): string {
    return this.labels[index];
  }

  indexOf(written: string | undefined, line: number | undefined): number {
    const label = plainWhole(unguarded(written ?? ""));
    if (label === "") throw errorIn(this.fileName, line, "a node id is blank");
    const known = this.indexByKey.get(label) ?? this.indexByKey.get(idKey(label));
    if (known !== undefined) return known;
    if (NO_VALUE.test(label)) throw this.missingId(label, line);
    if (PERHAPS_NO_VALUE.test(label)) this.doubtful ??= { label, line };
    if (this.count === LIMITS.nodes) {
      throw errorIn(this.fileName, line, `more than ${withCommas(LIMITS.nodes)} nodes, which is the limit`);
    }
    this.indexByKey.set(idKey(label), this.count);
    return this.labels.push(label.replace(WHOLE_NUMBER, "$1")) - 1;
  }

  /** Numbers go by value, so that n2 comes before n10; ids of one length, such as EUI-64s, go by letter. */
  sorted(): { labels: string[]; addressOf: Uint16Array; indexAt: number[] } {
    const { doubtful } = this;
    if (doubtful !== undefined && this.labels.every((label) => isWholeNumber(label) || PERHAPS_NO_VALUE.test(label)))
      throw this.missingId(doubtful.label, doubtful.line);
    const keys = [...this.indexByKey.keys()];
    const isOneLength = keys.every((key) => key.length === keys[0].length);
    const ranks = isOneLength ? keys : keys.map((key) => key.replace(/\d+/g, (digits) => digits.padStart(16, "0")));
    const indexAt = keys
      .map((_, index) => index)
      .sort((a, b) => (ranks[a] < ranks[b] ? -1 : Number(ranks[a] > ranks[b])));
    const addressOf = new Uint16Array(keys.length);
    for (const [address, index] of indexAt.entries()) addressOf[index] = address;
    return { labels: indexAt.map((index) => this.labels[index]), addressOf, indexAt };
  }

  private missingId(label: string, line: number | undefined): Error {
    return errorIn(
      this.fileName,
      line,
      `${quote(label)} stands for a missing value, and is no node id: mend or remove it`,
    );
  }
}
