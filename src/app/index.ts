export type { ConsentMode } from "../actions/runner.ts";
export { type BuildOptions, type BuildReport, build } from "../build/build.ts";
export { type IndexFolderOptions, type IndexReport, indexFolder } from "../build/indexing/index-folder.ts";
export type { Outcome } from "../core/outcome.ts";
export { Failure, type Problem } from "../core/problem.ts";
export type { Answer, Caller, ToolListing, ToolResult } from "../core/tool.ts";
export type { AddressPolicy } from "../net/guard.ts";
export { type OpenOptions, type OpenSite, openSite, type SiteLocation } from "./open-site.ts";
