// `--scheduler own`. The build points this file at a user's scheduler, which exports:
//
//   plan(problem)    fills in `problem.slot`, as problem.ts describes

export { planBst as plan } from "./bst";
