import { csvLines } from "../csv.js";
import { HEADLINE_COUNT, type ResultsTable } from "../results-table.js";
import { Sample } from "../statistics.js";

/** One combination of settings, over its seeds. */
export interface Point {
  /** By input column. */
  readonly settings: Readonly<Record<string, string>>;
  runs: number;
  readonly samples: ReadonlyMap<string, Sample>;
}

export class Summary {
  readonly inputs: readonly string[];
  readonly metrics: readonly string[];
  readonly isOfLabs: boolean;
  readonly points: readonly Point[];
  /** The inputs that tell the points apart. */
  readonly varied: readonly string[];

  constructor(table: ResultsTable) {
    this.inputs = table.inputColumns;
    this.metrics = table.metricColumns;
    this.isOfLabs = table.isOfLabs;
    const points = new Map<string, Point>();
    table.forEachRun((row) => {
      const labels = this.inputs.map((input) => table.label(row, input));
      const key = JSON.stringify(labels);
      const point = points.get(key) ?? {
        settings: Object.fromEntries(this.inputs.map((input, index) => [input, labels[index]])),
        runs: 0,
        samples: new Map(this.metrics.map((metric) => [metric, new Sample()])),
      };
      points.set(key, point);
      point.runs++;
      for (const [metric, sample] of point.samples) {
        const value = table.number(row, metric);
        if (value !== undefined) sample.add(value);
      }
    });
    this.points = [...points.values()];
    this.varied = this.inputs
      .filter((input) => this.valuesOf(input).filter((value) => value !== "").length > 1)
      .filter((input) => !this.isOnlySize(input));
  }

  get headline(): string[] {
    return this.metrics.slice(0, HEADLINE_COUNT);
  }

  /** In the order of the runs. */
  valuesOf(input: string): string[] {
    return [...new Set(this.points.map((point) => point.settings[input]))];
  }

  *csv(): Generator<string> {
    yield csvLines([
      [
        ...this.inputs,
        "runs",
        ...this.metrics.flatMap((metric) => [`${metric}_mean`, `${metric}_ci95_low`, `${metric}_ci95_high`]),
      ],
    ]);
    for (const { settings, runs, samples } of this.points) {
      const figures = [...samples.values()].flatMap((sample) => {
        const interval = sample.interval();
        // Past 12 digits there is only the rounding of the running sums.
        return [sample.count > 0 ? sample.mean : undefined, interval?.low, interval?.high].map(
          (value) => value && Number(value.toPrecision(12)),
        );
      });
      yield csvLines([[...Object.values(settings), runs, ...figures]]);
    }
  }

  /** Where topology files or workers are swept, the number of nodes comes with them and is no setting of its own. */
  private isOnlySize(input: string): boolean {
    return input === "nodes" && this.inputs.includes(this.isOfLabs ? "workers" : "topology");
  }
}

export function describePoint({ settings }: Point, inputs: readonly string[]): string {
  const isSelfEvident = (input: string): boolean =>
    [
      "app",
      "scheduler",
      "sync",
      "mac",
      "radio",
      "traffic",
      "topology",
      "setup",
      "lab",
      "network",
      "case",
      "policy",
      "assignment",
      "mode",
    ].includes(input);
  return inputs
    .filter((input) => settings[input] !== "")
    .map((input) => (isSelfEvident(input) ? settings[input] : `${input} ${settings[input]}`))
    .join(", ");
}
