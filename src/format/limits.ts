export { MAX_NESTING } from "../core/json.ts";

/** The most that a reader takes of one file, after decompression. */
export const MAX_FILE_BYTES = 16 * 1024 * 1024;
export const MAX_ACTION_INPUT_BYTES = 16 * 1024;
export const MAX_ACTION_REPLY_BYTES = 4 * 1024;
/** Clients cap the tools of all their servers together, VS Code at 128. */
export const MAX_ACTIONS = 100;
export const REQUEST_TIMEOUT_MS = 20_000;

/** Pages and entries in one index. A search takes four bytes for each. */
export const MAX_DOCUMENTS = 10_000_000;

/** A large collection or data file is split into parts of about 4 MB, and a reader holds them all in memory. */
export const MAX_PARTS = 100;
