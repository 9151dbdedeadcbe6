import { startPostgres } from "../../scripts/postgres.js";

export default async function setUp({ provide }) {
  const postgres = await startPostgres();
  provide("postgresUrl", postgres?.url ?? "");
  if (postgres) return postgres.stop;
  if (process.env.FOYER_REQUIRE_ALL_TESTS)
    throw new Error("PostgreSQL is not installed, and FOYER_REQUIRE_ALL_TESTS forbids skipping its tests.");
  const warn = () =>
    console.warn(
      `\n${"!".repeat(80)}\nPostgreSQL is not installed, so the gateway is tested on SQLite ONLY.\n${"!".repeat(80)}\n`,
    );
  warn();
  return warn;
}
