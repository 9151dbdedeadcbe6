import { messageOf } from "../../../core/problem.ts";
import type { PlatformDefinition, PlatformKind } from "../../catalog/action-kind.ts";
import type { Attempt, JobToRun } from "../../catalog/executor.ts";
import type { Services } from "../../services/services.ts";
import type { BuiltinAction } from "./actions.ts";
import { BUILTIN_ACTIONS } from "./actions.ts";

interface BuiltinDefinition extends PlatformDefinition, Pick<BuiltinAction, "run"> {}

async function execute(_services: Services, job: JobToRun, { run }: BuiltinDefinition): Promise<Attempt> {
  try {
    return { outcome: "sent", output: run(JSON.parse(job.input)) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { outcome: "not_sent", errorType: "invalid_input", error: messageOf(error) };
  }
}

/** Small utilities that run inside the gateway. */
export const builtinKind: PlatformKind<BuiltinDefinition> = {
  source: "platform",
  name: "builtin",
  label: "Built in",
  executor: { execute },
  find: async (_queries, _caller, name) => DEFINITIONS.find((definition) => definition.name === name),
  list: async () => DEFINITIONS,
  reservedNames: BUILTIN_ACTIONS.map(({ name }) => name),
};

const DEFINITIONS: BuiltinDefinition[] = BUILTIN_ACTIONS.map(({ name, description, properties, required, run }) => ({
  source: "platform",
  kind: builtinKind,
  name,
  description,
  inputSchema: JSON.stringify({ type: "object", properties, required, additionalProperties: false }),
  annotations: { read_only: true, idempotent: true },
  isMarkedByAdmin: true,
  run,
}));
