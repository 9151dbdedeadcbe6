import type * as wire from "../../../sdk/wire/actions.ts";
import { checkEndpoint } from "../../base/endpoints.ts";
import { badField } from "../../base/errors.ts";
import { standardWebhooksSecret } from "../../base/signatures.ts";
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

  async checkOwnFields({ policy }, _caller, input, existing): Promise<Columns> {
    const { endpoint_url: address, timeout_seconds, standard_webhooks: isStandard } = input;
    if (address !== undefined) checkEndpoint("endpoint_url", address, policy);
    else if (!existing)
      throw badField(
        "endpoint_url",
        'is required for an HTTP action. For a worker action, set endpoint_kind to "worker".',
      );
    return {
      endpoint_url: address,
      timeout_seconds,
      standard_webhooks: isStandard === undefined ? undefined : Number(isStandard),
    };
  },

  refuseOwnFields(input, otherKind): void {
    if (input.endpoint_url !== undefined)
      throw badField("endpoint_url", `is only for HTTP actions, and this one is of kind ${otherKind}.`);
    for (const field of ["timeout_seconds", "standard_webhooks"] as const) {
      if (input[field]) throw badField(field, `is only for HTTP actions, and this one is of kind ${otherKind}.`);
    }
    if (input.invocation_format === "signed_context_v1")
      throw badField("invocation_format", "signed_context_v1 is only for HTTP actions.");
  },

  presentOwnFields(action, caller): Partial<wire.Action> {
    const address = action.endpoint_url ?? "";
    return {
      endpoint_url: mayChange(caller, action) ? address : redactUrl(address),
      timeout_seconds: action.timeout_seconds ?? undefined,
      standard_webhooks: action.standard_webhooks === 1 || undefined,
    };
  },

  presentSecret: (action, secret) =>
    action.standard_webhooks ? { standard_webhooks_secret: standardWebhooksSecret(secret) } : {},

  details({ row }): [string, string][] {
    return [
      ["Time to answer", row.timeout_seconds ? `${row.timeout_seconds} seconds` : ""],
      ["Also signed for", row.standard_webhooks ? "Standard Webhooks" : ""],
    ];
  },
};
