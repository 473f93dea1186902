import { join } from "node:path";
import type { TableRow } from "../cluster/lab.js";
import {
  bundledImage,
  imageFromBytes,
  plannerFromBytes,
  plannerModule,
  remembered,
  timedImage,
} from "../flash/images.js";
import { PACKAGE_ROOT, VERSION } from "../flash/paths.js";
import type { Bytes } from "../flash/store.js";
import { InputError } from "../kernel/errors.js";
import type { CoreMaker } from "../mote/core.js";
import type { Image } from "../mote/image.js";
import { plannerLayersOf, type Scheduler } from "../planning/planner.js";
import { NoiseModel } from "../radio/noise-model.js";
import type { Resources } from "../scenario/resources.js";
import type { Layout } from "../topology/layout.js";
import type { Format } from "../topology/read/formats.js";
import { besideFile, readInput } from "./files.js";

const BURSTY_TRACE = join(PACKAGE_ROOT, "topologies", "bursty-noise.txt");

/** Resources from the disk. Each file is read once, so every run of a sweep sees the same bytes. */
export class LocalResources implements Resources {
  readonly version = VERSION;
  readonly bundledImage = bundledImage;
  readonly timedImage = timedImage;
  readonly tethered = new Map<string, CoreMaker>();
  private readonly noiseModels = new Map<string, Promise<NoiseModel>>();
  private readonly tables = new Map<string, Promise<readonly TableRow[]>>();
  private readonly layouts = new Map<string, Promise<Layout>>();

  /** What has been read, by path. */
  readonly files: Map<string, Bytes>;

  /** A worker is given the sweep's files, and reads none of its own machine's. */
  constructor(private readonly givenFiles?: Map<string, Bytes>) {
    this.files = givenFiles ?? new Map();
  }

  layout(path: string, format: Format | undefined): Promise<Layout> {
    return remembered(this.layouts, `${format}:${path}`, async () => {
      const { readLayout } = await import("../topology/read/index.js");
      const openBeside = async (name: string): Promise<{ bytes: Bytes; path: string }> => {
        const other = besideFile(path, name);
        return { bytes: await this.bytesOf(other), path: other };
      };
      return readLayout(await this.bytesOf(path), path, openBeside, format);
    });
  }

  table(path: string): Promise<readonly TableRow[]> {
    return remembered(this.tables, path, async () =>
      (await import("../topology/read/records.js")).readRecords(await this.bytesOf(path), path),
    );
  }

  noiseModel(path: string): Promise<NoiseModel> {
    return remembered(this.noiseModels, path, async () => {
      const { readNoiseTrace } = await import("../topology/read/noise-trace.js");
      const bytes = path === "bursty" ? await readInput(BURSTY_TRACE) : await this.bytesOf(path);
      return new NoiseModel(readNoiseTrace(bytes, path), path);
    });
  }

  async userImage(path: string): Promise<Image> {
    return imageFromBytes(await this.bytesOf(path), path);
  }

  async planner(scheduler: Scheduler, path?: string): Promise<WebAssembly.Module> {
    return path === undefined
      ? plannerModule(plannerLayersOf(scheduler))
      : plannerFromBytes(await this.bytesOf(path), path);
  }

  async bytesOf(path: string): Promise<Bytes> {
    if (this.givenFiles?.has(path) === false) throw new InputError(`${path} did not come with the sweep`);
    const bytes = this.files.get(path) ?? (await readInput(path));
    this.files.set(path, bytes);
    return bytes;
  }
}
