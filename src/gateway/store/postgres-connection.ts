import pg from "pg";
import { errorCode, Failure, messageOf } from "../../core/problem.ts";

const CONNECT_TIMEOUT_MS = 10_000;

/** The driver knows no mode that falls back, so each of psql's is a list of modes to try in turn. */
const MODES_TO_TRY: Readonly<Record<string, readonly string[]>> = {
  allow: ["disable", "require"],
  prefer: ["require", "disable"],
};

function withParameter(address: string, name: string, value: string): string {
  // Of two parameters with one name, the driver takes the later.
  return `${address}${address.includes("?") ? "&" : "?"}${name}=${value}`;
}

/** The address with `sslmode` meaning what it does to psql. The driver alone would read every mode as `verify-full`. */
function addressesToTry(address: string): string[] {
  const parameters = new URLSearchParams(address.replace(/^[^?]*/, ""));
  const mode = parameters.get("sslmode") ?? process.env.PGSSLMODE;
  const isDriversOwn =
    mode === undefined ? [...parameters.keys()].some((name) => name.startsWith("ssl")) : mode === "no-verify";
  // With no root certificate of its own, `verify-ca` gets the driver's full check against the system's.
  if (isDriversOwn || (mode === "verify-ca" && !parameters.has("sslrootcert"))) return [address];
  const asPsql = withParameter(address, "uselibpqcompat", "true");
  const chosen = mode ?? "allow";
  return (MODES_TO_TRY[chosen] ?? [chosen]).map((tried) => withParameter(asPsql, "sslmode", tried));
}

function hintFor(error: unknown): string {
  const code = errorCode(error) ?? "";
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code))
    return "Give sslrootcert=<file> for the server's certificate, or sslmode=require to encrypt without checking it.";
  if (/does not support SSL/.test(messageOf(error))) return "Turn on TLS in the server, or give sslmode=prefer.";
  if (code.startsWith("28") || /password/i.test(messageOf(error)))
    return "Check the user and password in --database, and the server's pg_hba.conf.";
  if (code === "3D000") return "Create the database first, with `createdb --encoding UTF8`.";
  return "Check the host and port in --database, and that the server is running.";
}

/** The settings with which the server accepts a connection. `shown` is the address with no secret in it. */
export async function workingConfig(address: string, shown: string): Promise<pg.ClientConfig> {
  const errors: unknown[] = [];
  for (const connectionString of addressesToTry(address)) {
    const config = { connectionString, application_name: "foyer", connectionTimeoutMillis: CONNECT_TIMEOUT_MS };
    const client = new pg.Client(config).on("error", () => {});
    try {
      await client.connect();
      return config;
    } catch (error) {
      errors.push(error);
    } finally {
      client.end().catch(() => {});
    }
  }
  // An error that only says that the server refuses one TLS mode would hide the real cause, which the other mode found.
  const cause = errors.find((error) => !/does not support SSL|no encryption/.test(messageOf(error))) ?? errors[0];
  throw new Failure({
    code: "no_database",
    message: `The database ${shown} cannot be opened: ${messageOf(cause)}.`,
    hint: hintFor(cause),
  });
}
