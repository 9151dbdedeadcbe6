import { createHandler } from "../index.ts";

/** A build puts this constant before the bundle that it writes for a host. */
declare const SITE_BASE_PATH: string;

export const basePath = SITE_BASE_PATH;
export const handle = createHandler({ basePath });
