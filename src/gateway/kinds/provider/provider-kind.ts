import type { Json } from "../../../core/json.ts";
import type { Definition } from "../../catalog/definition.ts";
import { recheck } from "../../jobs/authorization.ts";
import type { Attempt, JobRow } from "../../jobs/job.ts";
import { providerOf } from "../../manage/accounts.ts";
import type { Services } from "../../services/services.ts";
import { withoutSecrets } from "./provider.ts";

/** Calls a provider on the account that the job was given, and on no other. */
export async function callProvider(
  services: Services,
  job: JobRow,
  { account, tool = "" }: Definition,
): Promise<Attempt> {
  if (!account) throw new Error("A provider's job has no account.");
  const { database, vault, settings } = services;
  const credentials: Json = JSON.parse(vault.open(account.sealed_credentials, account.id));
  const lastCheck = async (): Promise<Attempt | undefined> => {
    const verdict = await recheck(database, job);
    return "outcome" in verdict ? verdict : undefined;
  };
  const call = {
    credentials,
    tool,
    input: JSON.parse(job.input),
    signal: AbortSignal.timeout(settings.deliveryTimeoutMs),
    lastCheck,
  };
  const attempt = await providerOf(account.provider).call(call, services);
  return "error" in attempt ? { ...attempt, error: withoutSecrets(attempt.error, credentials) } : attempt;
}
