import type { ToolResult } from "../../../core/tool.ts";
import type { ToolResult as JobResult } from "../../../sdk/wire/agents.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { JobRow } from "../../jobs/job.ts";

/** What a model is told of a job. `howToWait` is for one that is still open. */
export function toolResultFor({ kinds }: Catalog, job: JobRow, result: JobResult, howToWait: string): ToolResult {
  if (job.state === "waiting")
    return {
      text: `Not run yet: it waits for a person's approval (${job.interaction_id}, job ${job.id}). ${howToWait}`,
    };
  if (result.status === "active") return { text: `Still running, as job ${job.id}. ${howToWait}` };
  const output = result.output ?? {};
  const content = kinds[job.kind].toToolContent?.(output) ?? { text: JSON.stringify(output) };
  const dropped = result.metadata.context_dropped.map(({ index, reason }) => `item ${index} (${reason})`);
  return {
    ...(result.error === undefined ? content : { text: result.error, isError: true }),
    attachments: result.context.map(({ name, content }) => `Context app-${name}:\n${content}`),
    notes: dropped.length > 0 ? [`Context was dropped: ${dropped.join(", ")}.`] : [],
  };
}
