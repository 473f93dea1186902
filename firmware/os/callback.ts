/** For a callback that is not set yet. Each function that is used as a value costs an image some 40 bytes. */
export function doNothing(): void {}
