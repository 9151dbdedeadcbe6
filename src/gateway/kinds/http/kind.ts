import type * as wire from "../../../sdk/wire/actions.ts";
import { checkEndpoint } from "../../base/endpoints.ts";
import { badField } from "../../base/errors.ts";
import type { CustomKind } from "../../catalog/action-kind.ts";
import { mayChange } from "../../catalog/custom-action.ts";
import { redactUrl } from "../../catalog/redaction.ts";
import type { Columns } from "../../store/sql.ts";
import { deliver } from "./delivery.ts";

/** Actions that the gateway delivers to an endpoint, as a signed POST. */
export const httpKind: CustomKind = {
  source: "custom",
  name: "http",
  label: "HTTP",
  executor: { execute: deliver },
  hasSigningSecret: true,

  async checkOwnFields({ policy }, _caller, { endpoint_url: address }, existing): Promise<Columns> {
    if (address !== undefined) checkEndpoint("endpoint_url", address, policy);
    else if (!existing)
      throw badField(
        "endpoint_url",
        'is required for an HTTP action. For a worker action, set endpoint_kind to "worker".',
      );
    return { endpoint_url: address };
  },

  refuseOwnFields(input, otherKind): void {
    if (input.endpoint_url !== undefined)
      throw badField("endpoint_url", `is only for HTTP actions, and this one is of kind ${otherKind}.`);
    if (input.invocation_format === "signed_context_v1")
      throw badField("invocation_format", "signed_context_v1 is only for HTTP actions.");
  },

  presentOwnFields(action, caller): Partial<wire.Action> {
    const address = action.endpoint_url ?? "";
    return { endpoint_url: mayChange(caller, action) ? address : redactUrl(address) };
  },
};
