import { createHash } from "node:crypto";
import type { Toolbox, ToolListing } from "../core/tool.ts";

/** The tools of one site, or of several. */
export interface SiteToolbox extends Required<Toolbox> {
  /** The tools that only read. They are known without asking any site. */
  readonly readTools: readonly ToolListing[];
  /** One tool's listing. It asks no site but the one whose action this is. */
  findTool(name: string): Promise<ToolListing | undefined>;
  close(): Promise<void>;
}

/** How agents and people are told which site is meant. Both parts come from the user, and never from the site. */
export type SiteLabel = {
  /** It has no underscore, so it ends where the separator in a tool's name begins. */
  readonly site: string;
  /** Absent for a folder whose path other machines should not learn. */
  readonly address?: string;
};

/** No built-in tool's name has this in it. */
const SEPARATOR = "__";
const MAX_TOOL_NAME_LENGTH = 64;

/** The name of an action's tool, among several sites. */
export function actionToolName(site: string, action: string): string {
  const name = `${site}${SEPARATOR}${action}`;
  if (name.length <= MAX_TOOL_NAME_LENGTH) return name;
  // No action's name has a hyphen, so a shortened name cannot be that of another action.
  const ending = `-${createHash("sha256").update(action).digest("hex").slice(0, 8)}`;
  return name.slice(0, MAX_TOOL_NAME_LENGTH - ending.length) + ending;
}

export function isToolOf(site: string, toolName: string): boolean {
  return toolName.startsWith(`${site}${SEPARATOR}`);
}

export function describeSite({ site, address }: SiteLabel): string {
  return address === undefined ? site : `${site}, at ${address}`;
}
