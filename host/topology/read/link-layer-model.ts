// Configurations of USC's LinkLayerModel, which comes with TOSSIM: `KEY = value;` lines and `%` comments.

import { quote, suggest } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { readLoneNumber } from "../../kernel/numbers.js";
import type { Random } from "../../kernel/random.js";
import { errorIn } from "../../kernel/text.js";
import { flat, inRows } from "../generate.js";
import { type Layout, numberedLabels, type PathLoss, type Position } from "../layout.js";
import { Neighbourhood } from "../neighbourhood.js";
import { read as readColumns } from "./columns.js";
import { forEachLine } from "./lines.js";
import type { Source } from "./source.js";

/** Lowest, highest, and LinkLayerModel's own default. */
const NUMBERS = {
  PATH_LOSS_EXPONENT: [1, 10, 3],
  SHADOWING_STANDARD_DEVIATION: [0, 30, 3],
  PL_D0: [0, 200, 55],
  D0: [0.001, 1000, 1],
  NOISE_FLOOR: [-130, 0, -105],
  WHITE_GAUSSIAN_NOISE: [0, 100, 4],
  S11: [0, 100, 3.7],
  S12: [-100, 100, -3.3],
  S21: [-100, 100, -3.3],
  S22: [0, 100, 6],
  TOPOLOGY: [1, 4],
  NUMBER_OF_NODES: [2, LIMITS.nodes],
  GRID_UNIT: [0.001, 1e5],
  TERRAIN_DIMENSIONS_X: [0.001, 1e7],
  TERRAIN_DIMENSIONS_Y: [0.001, 1e7],
};
const KEYS = [...Object.keys(NUMBERS), "TOPOLOGY_FILE"];
const KNOWN_SETTING = new RegExp(`^[ \\t"]*(?:${KEYS.join("|")})[ \\t]*=`, "im");
const SNIFFED_CHARACTERS = 2 ** 17;

enum Placement {
  Grid = 1,
  OnePerCell,
  Random,
  File,
}

export function recognises({ text }: Source): boolean {
  return KNOWN_SETTING.test(text.slice(0, SNIFFED_CHARACTERS));
}

class Configuration {
  private readonly entries = new Map<string, { value: string; line: number }>();

  constructor(
    text: string,
    private readonly fileName: string,
  ) {
    forEachLine(text, (content, line) => {
      const statements = content
        .replace(/^\s*"(.*)"\s*$/, "$1")
        .replace(/(?:%|#|\/\/).*/, "")
        .split(";");
      for (const statement of statements.map((one) => one.trim()).filter((one) => /[^\s,]/.test(one)))
        this.add(statement, line);
      return true;
    });
  }

  has(key: string): boolean {
    return this.entries.has(key);
  }

  text(key: string): string {
    const entry = this.entries.get(key);
    if (entry === undefined) throw this.error(key, "is missing, and this TOPOLOGY needs it");
    return entry.value;
  }

  number(key: keyof typeof NUMBERS): number {
    const [low, high, fallback] = NUMBERS[key];
    if (!this.has(key) && fallback !== undefined) return fallback;
    const value = readLoneNumber(this.text(key));
    const isCount = key === "TOPOLOGY" || key === "NUMBER_OF_NODES";
    if (value >= low && value <= high && (!isCount || Number.isInteger(value))) return value;
    throw this.error(
      key,
      `is ${quote(this.text(key))}; it must be a ${isCount ? "whole " : ""}number from ${low} to ${high}`,
    );
  }

  error(key: string, complaint: string): Error {
    return errorIn(this.fileName, this.entries.get(key)?.line, `${key} ${complaint}`);
  }

  private add(statement: string, line: number): void {
    const [, name = "", separator, value] = /^(\w+)(\s*=\s*|\s+|$)(.*)/s.exec(statement) ?? [];
    const key = name.toUpperCase();
    if (KEYS.includes(key)) this.entries.set(key, { value: value.replace(/^(["'])(.*)\1$/, "$2"), line });
    // Above the first setting, a line that sets nothing is a title.
    else if (this.entries.size > 0 || separator?.includes("=")) {
      throw errorIn(
        this.fileName,
        line,
        `unknown setting ${quote(name || statement)}: ${suggest(key, KEYS, "LinkLayerModel has no such key")}`,
      );
    }
  }
}

function pathLossOf(configuration: Configuration): PathLoss {
  const covariance = configuration.number(configuration.has("S12") ? "S12" : "S21");
  if (configuration.has("S21") && configuration.number("S21") !== covariance)
    throw configuration.error("S21", "must equal S12");
  const [floorVariance, powerVariance] = [configuration.number("S11"), configuration.number("S22")];
  const isSymmetric = floorVariance === 0 && powerVariance === 0;
  if (!isSymmetric && covariance ** 2 > floorVariance * powerVariance)
    throw configuration.error("S12", "squared cannot exceed S11 times S22");
  return {
    exponent: configuration.number("PATH_LOSS_EXPONENT"),
    reference_loss_db: configuration.number("PL_D0"),
    reference_m: configuration.number("D0"),
    shadowing_db: configuration.number("SHADOWING_STANDARD_DEVIATION"),
    floor_variance: floorVariance,
    covariance: isSymmetric ? 0 : covariance,
    power_variance: powerVariance,
  };
}

// At the density that LinkLayerModel allows, a free spot takes a handful of draws.
const MAX_DRAWS_PER_NODE = 1000;

/** Draws each node again until it is at least `apartM` from those before it. */
function placeApart(nodeCount: number, apartM: number, draw: (node: number) => Position): Position[] {
  const placed = new Neighbourhood(
    Array.from({ length: nodeCount }, (_, node) => draw(node)),
    apartM,
  );
  for (let node = 0; node < nodeCount; node++) {
    for (let draws = 0, isCrowded = true; isCrowded && draws < MAX_DRAWS_PER_NODE; draws++) {
      isCrowded = false;
      placed.forEachNear(node, 0, (other) => {
        isCrowded ||= other < node;
      });
      if (isCrowded) placed.move(node, draw(node));
    }
  }
  return placed.positions;
}

function placementOf(configuration: Configuration, placement: Placement): Layout {
  const nodeCount = configuration.number("NUMBER_OF_NODES");
  const labels = numberedLabels(nodeCount);
  const side = Math.sqrt(nodeCount);
  if (placement !== Placement.Random && !Number.isInteger(side))
    throw configuration.error("NUMBER_OF_NODES", "must be a square for this TOPOLOGY");
  if (placement === Placement.Grid)
    return { labels, positions: inRows({ nodeCount, sideM: 0, spacingM: configuration.number("GRID_UNIT") }, side) };

  const [widthM, depthM] = [configuration.number("TERRAIN_DIMENSIONS_X"), configuration.number("TERRAIN_DIMENSIONS_Y")];
  const apartM = configuration.number("D0");
  if (
    Math.sqrt((widthM * depthM) / nodeCount) < 1.4 * apartM ||
    Math.max(widthM, depthM) ** 2 < nodeCount * apartM ** 2
  ) {
    throw configuration.error("NUMBER_OF_NODES", "is too many to keep D0 apart: enlarge the terrain");
  }
  const inCell = (node: number, random: Random): Position =>
    flat(
      (((node % side) + random.unit()) * widthM) / side,
      ((Math.floor(node / side) + random.unit()) * depthM) / side,
    );
  const anywhere = (_node: number, random: Random): Position => flat(random.unit() * widthM, random.unit() * depthM);
  const draw = placement === Placement.OnePerCell ? inCell : anywhere;
  return { labels, place: (random) => placeApart(nodeCount, apartM, (node) => draw(node, random)) };
}

export async function read(source: Source): Promise<Layout> {
  const configuration = new Configuration(source.text, source.fileName);
  if (!configuration.has("TOPOLOGY"))
    throw configuration.error("TOPOLOGY", "is missing: 1 is a grid, 2 one node per cell, 3 random, 4 a file");
  const pathLoss = pathLossOf(configuration);
  const placement: Placement = configuration.number("TOPOLOGY");
  const layout =
    placement === Placement.File
      ? await readColumns(await source.beside(configuration.text("TOPOLOGY_FILE"), "positions"))
      : placementOf(configuration, placement);
  return {
    ...layout,
    pathLoss,
    noiseFloorDbm: new Float64Array(layout.labels.length).fill(configuration.number("NOISE_FLOOR")),
  };
}
