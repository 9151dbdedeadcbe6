/**
 * Builds a site for agents, and opens its tools from code.
 *
 * @example
 * ```js
 * import { build, openSite } from "foyerkit";
 *
 * const report = await build({ root: "my-site" });
 * const site = openSite({ dir: report.outDir });
 * const { text } = await site.callTool("search", { query: "opening hours" });
 * await site.close();
 * ```
 *
 * @module
 */

export type { ConsentMode } from "../actions/runner.ts";
export type { Outcome } from "../core/outcome.ts";
export type { ProblemCode } from "../core/problem-codes.ts";
// `Caller` is the name under which `CallContext` was first released.
export type { Answer, CallContext, CallContext as Caller, ToolListing, ToolResult } from "../core/tool.ts";
export type { AddressPolicy } from "../net/guard.ts";
export { type BuildOptions, type BuildReport, build } from "../publisher/pipeline/build.ts";
export { BuildFailure } from "../publisher/pipeline/compile.ts";
export { type IndexFolderOptions, type IndexReport, indexFolder } from "../publisher/pipeline/index-folder.ts";
export { type CheckOptions, type CheckReport, checkSite } from "./check/check-site.ts";
export { Failure, type Problem } from "./failure.ts";
export { type IndexSiteOptions, indexSite } from "./index-site.ts";
export { type McpServer, type McpServerOptions, serveMcp } from "./mcp-server.ts";
export { type OpenOptions, type OpenSite, openSite, type SiteLocations } from "./open-site.ts";
export type { SiteLocation } from "./site-location.ts";
