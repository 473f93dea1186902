/** Input past these is refused. docs/limits.md explains each. */
export const LIMITS = {
  nodes: 65_534,
  isolatedNodes: 5_000,
  links: 12_000_000,
  fileBytes: 64 * 2 ** 20,
  settingsFileBytes: 2 ** 20,
  nestingDepth: 32,
  yamlAliases: 100,
  lineCharacters: 65_536,
  minNoiseSamples: 100,
  /** Whole nanoseconds stay exact in a double for a little longer than this. */
  runSeconds: 104 * 86_400,
  packetsPerNode: 2 ** 31 - 1,
  pathStops: 20_000_000,
  sagCells: 20_000_000,
  deadlineSlots: 1_000_000_000,
  periodSlots: 65_535,
  sweepRuns: 1_000_000,
  moteMemoryBytes: 65_536,
  allMoteMemoryBytes: 2 ** 31 - 2 ** 20,
  fuelPerHandler: 20_000_000,
} as const;
