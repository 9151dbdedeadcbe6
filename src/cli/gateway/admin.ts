import { existsSync } from "node:fs";
import { Failure } from "../../core/problem.ts";
import { createOrganization, FIRST_ORGANIZATION, newOwnerKey } from "../../gateway/access/organizations.ts";
import { isPostgresUrl, openDatabase } from "../../gateway/store/open.ts";
import { printResult } from "../base/terminal.ts";
import { databaseOf } from "../base/values.ts";
import { printReply } from "./output.ts";

export async function runAdmin(
  task: "create-org" | "owner-key",
  name: string | undefined,
  flags: { database?: string; json?: boolean },
): Promise<void> {
  const location = databaseOf(flags.database);
  if (!isPostgresUrl(location) && !existsSync(location)) {
    throw new Failure({
      code: "no_database",
      message: `There is no database at ${location}.`,
      hint: "Give the --database that `foyer serve` uses.",
    });
  }
  const database = await openDatabase(location);
  try {
    const run = task === "create-org" ? createOrganization : newOwnerKey;
    const made = await run(database, name ?? FIRST_ORGANIZATION);
    if (flags.json) printResult(JSON.stringify(made));
    else printReply({ ...made, organization: made.organization.slug }, undefined);
  } finally {
    await database.close();
  }
}
