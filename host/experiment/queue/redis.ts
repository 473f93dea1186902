import { Redis } from "ioredis";
import { type Bytes, buildDigest, sha256 } from "../../flash/store.js";
import { InputError, RunError } from "../../kernel/errors.js";
import type { Bundle } from "../job.js";

export interface JobData {
  /** The key under which the sweep's bundle lies. */
  readonly bundleKey: string;
  readonly run: number;
}

/** Workers of another build, or without those very modules, would give other rows, so they never see the jobs. */
export async function queueName(moduleDigests: Iterable<string> = []): Promise<string> {
  const modules = [...new Set(moduleDigests)].sort().join();
  return `motesim-${await buildDigest()}${modules && `-${sha256(modules)}`}`;
}

/** Fails at once if Redis is not there. Once connected, it rides out a break. Messages leave the password out. */
export async function connect(address: string): Promise<Redis> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url === undefined || !["redis:", "rediss:"].includes(url.protocol) || url.hostname === "") {
    throw new InputError("--queue takes an address such as redis://127.0.0.1:6379");
  }
  let hasConnected = false;
  let reason = "";
  const redis = new Redis(address, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => (hasConnected ? 1000 : null),
  });
  redis.on("error", (error: Error) => {
    reason ||= error.message;
  });
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    redis.disconnect();
    throw new RunError(`cannot use Redis at ${url.host}: ${reason || (error as Error).message}`);
  }
  hasConnected = true;
  return redis;
}

const SETTINGS_FIELD = "settings";
const FILE_PREFIX = "file:";

export async function storeBundle(
  redis: Redis,
  key: string,
  { settings, files }: Bundle,
  lifeS: number,
): Promise<void> {
  const fields = new Map([...files].map(([path, bytes]) => [FILE_PREFIX + path, Buffer.from(bytes)]));
  fields.set(SETTINGS_FIELD, Buffer.from(JSON.stringify([...settings])));
  await redis.multi().hset(key, fields).expire(key, lifeS).exec();
}

export async function loadBundle(redis: Redis, key: string): Promise<Bundle> {
  const { [SETTINGS_FIELD]: settings, ...files } = await redis.hgetallBuffer(key);
  if (settings === undefined) throw new RunError("its sweep has ended");
  return {
    settings: new Map(JSON.parse(String(settings))),
    files: new Map(Object.entries(files).map(([field, bytes]) => [field.slice(FILE_PREFIX.length), bytes as Bytes])),
  };
}
