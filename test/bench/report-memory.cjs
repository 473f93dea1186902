if (require("node:worker_threads").isMainThread)
  process.on("exit", () => require("node:fs").writeSync(2, `peak KiB ${process.resourceUsage().maxRSS}\n`));
