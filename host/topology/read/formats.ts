export const FORMATS = ["gains", "triples", "positions"] as const;
export type Format = (typeof FORMATS)[number];
