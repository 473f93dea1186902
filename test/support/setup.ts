import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.MOTESIM_TEST_SEED ?? 20270104) });
