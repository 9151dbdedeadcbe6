// A throwaway PostgreSQL on loopback, for tests and benchmarks.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

/** Debian keeps the server's programs out of PATH. */
function findPrograms() {
  const debian = existsSync("/usr/lib/postgresql")
    ? readdirSync("/usr/lib/postgresql").map((version) => `/usr/lib/postgresql/${version}/bin`)
    : [];
  return [...debian.reverse(), ...process.env.PATH.split(delimiter)].find((folder) =>
    existsSync(join(folder, "initdb")),
  );
}

export function postgresProgram(name) {
  return join(findPrograms(), name);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Nothing if PostgreSQL is not installed. With `tlsOnly`, it has a self-signed certificate and refuses plain connections. */
export async function startPostgres({ tlsOnly = false } = {}) {
  const programs = findPrograms();
  if (!programs) return undefined;
  const home = mkdtempSync(join(tmpdir(), "foyer-postgres-"));
  const data = join(home, "data");
  // PostgreSQL refuses to run as root.
  const asOwner = process.getuid?.() === 0 ? ["runuser", "-u", "postgres", "--"] : [];
  if (asOwner.length > 0) chmodSync(home, 0o777);
  const run = (program, ...args) => {
    const [command, ...rest] = [...asOwner, join(programs, program), "-D", data, ...args];
    execFileSync(command, rest, { cwd: home, stdio: ["ignore", "ignore", 2] });
  };
  const port = await freePort();
  const control = (verb, ...args) =>
    run("pg_ctl", "-w", "-l", join(home, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ${data} -N 200`, ...args, verb);
  run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync");
  if (tlsOnly) {
    const request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout server.key -out server.crt";
    const [command, ...rest] = [...asOwner, ...request.split(" ")];
    execFileSync(command, rest, { cwd: data, stdio: "ignore" });
    appendFileSync(join(data, "postgresql.conf"), "ssl = on\n");
    writeFileSync(join(data, "pg_hba.conf"), "local all all trust\nhostssl all all 127.0.0.1/32 trust\n");
  }
  control("start");
  return {
    url: `postgres://postgres@127.0.0.1:${port}`,
    restart: () => control("restart", "-m", "immediate"),
    stop: () => {
      control("stop", "-m", "immediate");
      rmSync(home, { recursive: true, force: true });
    },
  };
}
