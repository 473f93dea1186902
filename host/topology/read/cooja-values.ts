import { quote } from "../../kernel/errors.js";
import { readLoneNumber } from "../../kernel/numbers.js";
import type { Source } from "./source.js";
import type { Element } from "./xml.js";

/** The values anywhere inside an element of a Cooja simulation, by name. */
export class Values {
  private readonly textByName = new Map<string, string>();
  private readonly asked = new Set<string>();

  constructor(
    private readonly source: Source,
    readonly element: Element,
  ) {
    this.collect(element);
  }

  text(name: string): string | undefined {
    this.asked.add(name);
    return this.textByName.get(name);
  }

  number(name: string, low: number, high: number, fallback?: number): number {
    const text = this.text(name);
    const value = text === undefined ? (fallback ?? Number.NaN) : readLoneNumber(text.trim());
    if (value >= low && value <= high) return value;
    throw this.source.error(
      this.element.line,
      `${name} is ${text === undefined ? "missing" : quote(text)}; it must be a number from ${low} to ${high}`,
    );
  }

  /** The element's own children that nobody has asked for. */
  unasked(): string[] {
    return [...new Set(this.element.children.map(({ name }) => name))].filter((name) => !this.asked.has(name));
  }

  /** Only the first of two elements with one name counts. */
  private collect({ children }: Element): void {
    for (const child of children) {
      if (child.name === "pos")
        for (const [axis, value] of Object.entries(child.attributes)) this.textByName.set(axis, value);
      else if (!this.textByName.get(child.name)) this.textByName.set(child.name, child.text);
      this.collect(child);
    }
  }
}
