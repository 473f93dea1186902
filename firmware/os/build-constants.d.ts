/** The image's linear memory, set by the build; 0 for an image that is sized to its problem. */
declare const MEMORY_BYTES: i32;

/** 1 in an image for steady traffic, so that the code for tasks drops out of it; otherwise 0. */
declare const STEADY_TRAFFIC: i32;

/** 1 in an image whose MAC repeats its broadcasts, which rules keyed NTP out; otherwise 0. */
declare const REPEATS_BROADCASTS: i32;
