/** The image's linear memory, set by the build; 0 for an image that is sized to its problem. */
declare const MEMORY_BYTES: i32;
