import { gatewayOn } from "./gateway.ts";

export const BOOKING_FIELDS = {
  name: { type: "string", max_length: 100 },
  party_size: { type: "integer", min: 1, max: 8 },
  email: "email?",
  notes: { type: "string?", max_length: 20_000 },
};

export const BOOKING = { name: "Guest", party_size: 2 };

/** Posts as a site action does, with no key. */
export async function postJson(url, input, headers = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof input === "string" ? input : JSON.stringify(input),
  });
  return { status: response.status, headers: response.headers, body: JSON.parse(await response.text()) };
}

export async function postForm(url, fields, headers = {}) {
  const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) });
  return { status: response.status, page: await response.text() };
}

/** A gateway with the public inbox action `book_table`. */
export async function inboxOn(store, { flags = ["--public-rate-limit", "0"], fields = BOOKING_FIELDS } = {}) {
  return withInbox(await gatewayOn(store, { flags }), fields);
}

export async function withInbox(gateway, fields = BOOKING_FIELDS) {
  const { public_url: publicUrl } = await gateway.post("/v1/actions", {
    name: "book_table",
    endpoint_kind: "inbox",
    public: true,
    input_fields: fields,
  });
  return {
    ...gateway,
    publicUrl,
    book: (input = BOOKING, headers = {}) => postJson(publicUrl, input, headers),
    requests: async (query = "") => (await gateway.get(`/v1/inbox?limit=100&${query}`)).items,
    notifyThrough: async (credentials) => {
      await gateway.post("/v1/accounts", {
        provider: "email",
        name: "Shop",
        owner: { kind: "organization" },
        credentials,
      });
      await gateway.ok("PATCH", "/v1/actions/book_table", { notify: { to: ["owner@example.test"] } });
    },
  };
}

export async function statusAt(statusUrl) {
  return (await fetch(statusUrl, { headers: { accept: "application/json" } })).json();
}

export async function cancelAt(statusUrl) {
  const response = await fetch(`${statusUrl}/cancel`, { method: "POST" });
  return [response.status, await response.json()];
}

/** A message as its reader sees it, without its quoted-printable encoding. */
export function textOfMail({ raw }) {
  const escaped = raw.replaceAll("=\r\n", "").replaceAll("%", "%25");
  return decodeURIComponent(escaped.replace(/=([\dA-F]{2})/g, "%$1"));
}
