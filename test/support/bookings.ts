import { folder, foyer } from "./command.ts";
import { OWNER_KEY } from "./gateway.ts";

export function daysAfter(date, days) {
  return new Date(Date.parse(date) + days * 86_400_000).toISOString().slice(0, 10);
}

/** A Friday that is between one and two weeks ahead. */
export const FRIDAY = daysAfter(new Date().toISOString().slice(0, 10), 7 + ((12 - new Date().getUTCDay()) % 7));
export const SATURDAY = daysAfter(FRIDAY, 1);

export const TABLE_FIELDS = {
  name: "string",
  party_size: "number",
  date: { type: "date", min: "today", max: "today+90", weekdays: ["Fri", "saturday"], closed: [daysAfter(FRIDAY, 7)] },
  time: { type: "time", min: "18:00", max: "20:00", step: 60 },
};
export const CAPACITY = { per: ["date", "time"], sum: "party_size", max: 40 };

export function table(partySize, extra = {}) {
  return { name: `Party of ${partySize}`, party_size: partySize, date: FRIDAY, time: "19:00", ...extra };
}

export function restaurant(extra = {}, endpoint = "http://localhost:1/book") {
  const action = { description: "Book a table.", input: TABLE_FIELDS, capacity: CAPACITY, endpoint, ...extra };
  return {
    "routes/index.md": '# Home\n\n<mira-action name="book_table" />',
    "mira.config.json": { site: { time_zone: "Europe/Lisbon" }, actions: { book_table: action } },
  };
}

/** A restaurant's project, whose action has been pushed to the gateway. */
export async function pushedRestaurant(gateway, extra = {}) {
  const root = folder(restaurant(extra));
  const env = { FOYER_URL: gateway.url, FOYER_API_KEY: OWNER_KEY };
  const push = async () => {
    const { stdout, stderr } = await foyer(["gateway", "actions", "push", "--write", "--json"], { cwd: root, env });
    return stdout ? JSON.parse(stdout).items[0].change : stderr;
  };
  await push();
  return { root, push, endpoint: `${gateway.url}/public/default/book_table` };
}
