import { fixedIpOf } from "../../core/addresses.ts";
import { errorCode, messageOf } from "../../core/problem.ts";
import { ACTIONS_PATH, CONTENT_PATH } from "../../format/paths.ts";
import { actionsFile, type ContentIndex } from "../../format/shapes.ts";
import { type AddressPolicy, AddressRefused, allowedAddresses, refusalByName } from "../../net/guard.ts";
import { actionsOf } from "../../reader/site-view.ts";
import { type Deployment, isAbsent } from "./deployment.ts";

/** Returns the error that a reader would meet on this host, if any. It looks the name up, and never connects. */
async function addressErrorOf(hostname: string, policy: AddressPolicy): Promise<unknown> {
  if (fixedIpOf(hostname)) return refusalByName(hostname, policy);
  try {
    await allowedAddresses(hostname, policy);
    return undefined;
  } catch (error) {
    return error;
  }
}

/** Checks each action as a reader would, and returns how many there are. */
export async function checkActions(
  site: Deployment,
  content: ContentIndex | undefined,
  policy: AddressPolicy,
): Promise<number> {
  const { faults } = site;
  const result = await site.read(ACTIONS_PATH);
  if (!content?.actions && isAbsent(result)) return 0;
  if (content?.actions === null) {
    if (result.text !== undefined)
      faults.add("stale_file", ACTIONS_PATH, `${CONTENT_PATH} says that there are no actions`);
    return 0;
  }
  const { actions, unusable } = actionsOf((await site.requireJson(ACTIONS_PATH, actionsFile)) ?? { actions: [] });
  for (const reason of unusable) {
    const hint = "Correct it in mira.config.json, then build and deploy again.";
    faults.error({ code: "unusable_action", message: `Readers will not offer this action. ${reason}`, hint });
  }
  await site.forEach(actions, async ({ name, endpoint }) => {
    const { hostname } = new URL(endpoint);
    const failure = await addressErrorOf(hostname, policy);
    if (failure instanceof AddressRefused) faults.add("refused_endpoint", name, failure.message);
    else if (failure) faults.add("unknown_endpoint", name, `${hostname}: ${errorCode(failure) ?? messageOf(failure)}`);
  });
  return actions.length + unusable.length;
}
