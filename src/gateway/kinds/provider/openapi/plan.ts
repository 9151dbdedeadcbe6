import type { ProviderTool } from "../provider.ts";

/** All that a call needs to know of its operation, so that no call reads the document. It is stored with the account. */
export interface RequestPlan {
  readonly method: string;
  /** With a `{name}` for each path parameter. */
  readonly path: string;
  readonly parameters: readonly PlannedParameter[];
  readonly body?: PlannedBody;
}

export interface PlannedParameter {
  /** Its name in the action's input, which differs from `name` only if another parameter has taken that. */
  readonly field: string;
  readonly name: string;
  readonly location: "path" | "query" | "header" | "cookie";
  /** One of OpenAPI's styles, or `json`. */
  readonly style: string;
  readonly explode: boolean;
  /** The properties that its schema declares, if it is an object. */
  readonly properties?: readonly string[];
}

export interface PlannedBody {
  readonly encoding: "json" | "form" | "multipart" | "text";
  readonly mediaType: string;
}

export interface OperationTool extends ProviderTool {
  readonly request: RequestPlan;
}

export const DOCUMENT_FIELD = "credentials.document";
export const PLACEHOLDER = /\{([^{}/]+)\}/g;

/** Whether a path has `.` or `..` as a segment, in any spelling that a URL parser or a server resolves. */
export function hasDotSegment(path: string): boolean {
  return /(?:^|[/\\]|%2f|%5c)(?:\.|%2e){1,2}(?:$|[/\\;]|%2f|%5c|%3b)/i.test(path);
}

/** Says why an operation cannot be an action. The message is a sentence for the user. */
export class Unusable extends Error {}
