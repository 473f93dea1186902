import { quote, suggest } from "../kernel/errors.js";
import { looksNumeric } from "../kernel/numbers.js";
import { columnKey } from "../kernel/text.js";
import { KEYS } from "../scenario/keys.js";
import { checkWidth } from "../topology/read/header.js";
import { unguarded } from "../topology/read/node-ids.js";
import { numericCount, type Row, Table } from "../topology/read/table.js";

const NOT_METRICS = [
  "",
  "seed",
  "version",
  "firmware_hash",
  "trace_hash",
  "lifetime_node",
  "worst_node",
  "starved_cause",
];
/** So many of a lab's first metrics stand for all. */
export const HEADLINE_COUNT = 4;
const MISSING = /^(?:|nan?|n\/a|#n\/a|null|none|-)$/i;

/** The last row without numbers above the runs. A title is told from both by being much narrower. */
function headerOf({ sample }: Table): Row | undefined {
  const width = sample.filter((row) => numericCount(row.cells) > 0).at(-1)?.cells.length ?? 0;
  const wide = sample.filter((row) => 2 * row.cells.length > width);
  const firstName = wide.findIndex((row) => numericCount(row.cells) === 0);
  const firstRun = wide.findIndex((row, index) => index > firstName && numericCount(row.cells) > 0);
  return firstName < 0 || firstRun < 0 ? undefined : wide[firstRun - 1];
}

/** A runs.csv, perhaps after a trip through a spreadsheet, or another tool's table with a row per run. */
export class ResultsTable {
  readonly fileName: string;
  /** As `columnKey` spells them. */
  readonly columns: readonly string[];
  /** The file's own names of those that were renamed. */
  readonly renamedColumns: readonly string[];
  private readonly table: Table;
  private readonly header: Row;

  /** `renames` gives, for a column of the file, the name to know it by. */
  constructor(text: string, fileName: string, renames: ReadonlyMap<string, string> = new Map()) {
    this.fileName = fileName;
    this.table = new Table(text, fileName);
    const header = headerOf(this.table);
    if (header === undefined)
      throw this.table.error(undefined, "it needs a header row that names the columns, then a row per run");
    this.header = header;
    this.columns = header.cells.map(columnKey).map((name) => renames.get(name) ?? name);
    this.renamedColumns = header.cells.map(columnKey).filter((name) => renames.has(name));
    const repeated = this.columns.find((name, index) => name !== "" && this.columns.indexOf(name) < index);
    if (repeated !== undefined) throw this.table.error(header, `two columns are named ${quote(repeated)}`);
  }

  /** Labs have settings and metrics of their own. The settings come before the seed. */
  get isOfLabs(): boolean {
    return this.columns[0] === "lab" && this.has("seed");
  }

  /** The other columns, but for those that name something. */
  get metricColumns(): string[] {
    const { inputColumns } = this;
    const columns = new Set(this.columns.filter((name) => !inputColumns.includes(name) && !NOT_METRICS.includes(name)));
    if (!this.isOfLabs) return [...columns];
    const numeric = new Set<string>();
    this.forEachRun(({ cells }) => {
      for (const [index, cell] of cells.entries()) if (looksNumeric(cell)) numeric.add(this.columns[index]);
    });
    return [...columns].filter((name) => numeric.has(name));
  }

  /** The columns that hold a scenario's settings, but for the seed. */
  get inputColumns(): string[] {
    if (this.isOfLabs) return this.columns.slice(0, this.columns.indexOf("seed"));
    return this.columns.filter((name) => KEYS.has(name) && name !== "seed" && name !== "version");
  }

  has(column: string): boolean {
    return this.columns.includes(column);
  }

  need(column: string): void {
    if (this.has(column)) return;
    const known = this.columns.filter((name) => name !== "");
    throw this.table.error(
      this.header,
      `there is no column ${quote(column)}: ${suggest(column, known, `it has ${known.slice(0, 40).join(", ")}`)}`,
    );
  }

  forEachRun(visit: (row: Row) => void): void {
    const headerText = this.header.cells.join();
    this.table.forEachRow(this.header.line + 1, (row) => {
      // Files joined with `cat` repeat their header.
      if (row.cells[0] === this.header.cells[0] && row.cells.join() === headerText) return;
      checkWidth(this.table, row, this.header.cells.length);
      visit(row);
    });
  }

  /** Undefined for an empty cell, or a column that the file lacks. */
  number(row: Row, column: string): number | undefined {
    const index = this.columns.indexOf(column);
    const cell = row.cells[index] ?? "";
    if (MISSING.test(cell)) return undefined;
    return this.table.numberOrPercentage(row, index, column);
  }

  /** A setting's value in one spelling: 30,0 is 30, and TRUE is true. */
  label(row: Row, column: string): string {
    const index = this.columns.indexOf(column);
    const cell = row.cells[index] ?? "";
    if (looksNumeric(cell) && !/^\d{16,}$/.test(cell)) return String(this.table.number(row, index, column));
    return /^(?:true|false)$/i.test(cell) || KEYS.get(column)?.enum !== undefined
      ? cell.toLowerCase()
      : unguarded(cell);
  }

  error(row: Row | undefined, message: string): Error {
    return this.table.error(row, message);
  }
}
