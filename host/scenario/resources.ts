import type { TableRow } from "../cluster/lab.js";
import type { BundledSpec } from "../flash/images.js";
import type { CoreMaker } from "../mote/core.js";
import type { Image } from "../mote/image.js";
import type { Scheduler } from "../planning/planner.js";
import type { NoiseModel } from "../radio/noise-model.js";
import type { Layout } from "../topology/layout.js";
import type { Format } from "../topology/read/formats.js";

/** Everything that a run needs from outside, so that the simulator itself touches no files. */
export interface Resources {
  readonly version: string;
  layout(path: string, format: Format | undefined): Promise<Layout>;
  table(path: string): Promise<readonly TableRow[]>;
  noiseModel(path: string): Promise<NoiseModel>;
  userImage(path: string): Promise<Image>;
  bundledImage(spec: BundledSpec): Promise<Image>;
  timedImage(image: Image): Promise<Image>;
  /** Ours, or the user's own. */
  planner(scheduler: Scheduler, path?: string): Promise<WebAssembly.Module>;
  /** By node id, the motes that run on chips. */
  readonly tethered?: ReadonlyMap<string, CoreMaker>;
}
