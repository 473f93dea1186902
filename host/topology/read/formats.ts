export const FORMATS = ["gains", "triples", "positions", "linklayermodel", "k7", "cooja"] as const;
export type Format = (typeof FORMATS)[number];
