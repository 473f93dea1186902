// `npm run soak [-- FIRST LAST]`: the envelope's cases by seed, on every core.

import { availableParallelism } from "node:os";
import { isMainThread } from "node:worker_threads";
import { Piscina } from "piscina";
import { drawCase } from "./draw.js";
import { judge } from "./judge.js";

const CASES = 2000;

export default async function verdictOn(seed) {
  const drawn = drawCase(seed);
  const { fault, refusal } = await judge(drawn).catch((error) => ({ fault: error.stack }));
  return { refusal, fault: fault && `seed ${seed}, a ${drawn.shape}: ${fault}\n  ${JSON.stringify(drawn.settings)}` };
}

if (isMainThread) {
  const [first = 1, last = process.argv.length > 2 ? first : CASES] = process.argv.slice(2).map(Number);
  const pool = new Piscina({ filename: import.meta.url, maxThreads: availableParallelism() });
  const counts = { clean: 0, refused: 0, failed: 0 };
  const summary = () => `${counts.clean} delivered, ${counts.refused} rightly refused, ${counts.failed} failed`;
  const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  await Promise.all(
    seeds.map(async (seed) => {
      const { fault, refusal } = await pool.run(seed);
      counts[fault ? "failed" : refusal ? "refused" : "clean"]++;
      if (fault) console.log(fault);
      if ((counts.clean + counts.refused + counts.failed) % 100 === 0) console.error(summary());
    }),
  );
  console.log(`${seeds.length} cases: ${summary()}`);
  process.exitCode = Number(counts.failed > 0);
}
