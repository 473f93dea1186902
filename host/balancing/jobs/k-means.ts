// Lloyd's k-means on sparse documents, in the steps of a MapReduce job.

import { zipfSampler } from "../../cluster/zipf.js";
import { Random } from "../../kernel/random.js";

/** Its terms, each once. Their weights make its length 1. */
export type Document = readonly number[];

export const VOCABULARY = 1000;
const [TOPICS, TERMS_PER_DOCUMENT] = [50, 12];

export function generateDocuments(count: number, seed: number): Document[] {
  const [random, draw] = [new Random(seed, "documents"), zipfSampler(VOCABULARY, 1)];
  return Array.from({ length: count }, () => {
    const shift = random.below(TOPICS) * (VOCABULARY / TOPICS);
    return [
      ...new Set(
        Array.from(
          { length: 1 + random.below(2 * TERMS_PER_DOCUMENT) },
          () => (shift + draw(random.unit())) % VOCABULARY,
        ),
      ),
    ];
  });
}

export class KMeans {
  /** By document, the square of that to its centre in the latest map. */
  readonly distances: Float64Array;
  private readonly nearest: Int32Array;
  /** By term, then by centre. */
  private readonly centres: Float64Array;
  private readonly squares: Float64Array;

  /** The first documents are the first centres. */
  constructor(
    readonly documents: readonly Document[],
    readonly centreCount: number,
  ) {
    this.distances = new Float64Array(documents.length);
    this.nearest = Int32Array.from(documents, (_, index) => (index < centreCount ? index : -1));
    this.centres = new Float64Array(VOCABULARY * centreCount);
    this.squares = new Float64Array(centreCount);
    this.reduce();
  }

  /** Finds those documents' nearest centres. */
  map(from: number, until: number): void {
    const { centres, centreCount, squares } = this;
    const dots = new Float64Array(centreCount);
    for (let index = from; index < until; index++) {
      const terms = this.documents[index];
      dots.fill(0);
      for (const term of terms)
        for (let centre = 0, at = term * centreCount; centre < centreCount; centre++)
          dots[centre] += centres[at + centre];
      const twiceWeight = 2 / Math.sqrt(terms.length);
      let [best, least] = [0, Number.POSITIVE_INFINITY];
      for (let centre = 0; centre < centreCount; centre++) {
        const distance = squares[centre] - twiceWeight * dots[centre];
        if (distance < least) {
          best = centre;
          least = distance;
        }
      }
      this.nearest[index] = best;
      this.distances[index] = 1 + least;
    }
  }

  /** Moves each centre to the mean of its documents; one that has none goes to the origin. */
  reduce(): void {
    const { centres, centreCount, squares, nearest } = this;
    const sizes = new Int32Array(centreCount);
    for (const centre of nearest) if (centre >= 0) sizes[centre]++;
    centres.fill(0);
    squares.fill(0);
    for (const [index, terms] of this.documents.entries()) {
      const centre = nearest[index];
      const share = 1 / Math.sqrt(terms.length) / sizes[centre];
      for (const term of centre < 0 ? [] : terms) {
        squares[centre] += share * (2 * centres[term * centreCount + centre] + share);
        centres[term * centreCount + centre] += share;
      }
    }
  }
}
