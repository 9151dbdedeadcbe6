import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { freePort, startPostgres } from "../../scripts/postgres.js";
import { MIGRATIONS } from "../../src/gateway/store/migrations.ts";
import { folder } from "../support/command.ts";
import { inDatabase, newDatabase, startNode } from "../support/gateway.ts";

const PGBOUNCER = "/usr/sbin/pgbouncer";

async function runSql(location, text) {
  const client = new pg.Client(location);
  await client.connect();
  await client.query(text).finally(() => client.end());
}

async function expectToServe(location) {
  const gateway = await startNode(location);
  expect((await gateway.invoke("uuid.generate")).body.status, location).toBe("completed");
  expect(gateway.output.stderr).not.toMatch(/warning/i);
  await gateway.kill();
}

describe.runIf(inject("postgresUrl"))("PostgreSQL", () => {
  test("sslmode means what it does to psql", async () => {
    const server = await startPostgres({ tlsOnly: true });
    onTestFinished(server.stop);
    for (const query of ["?sslmode=require", "?sslmode=prefer", ""])
      await expectToServe(`${server.url}/postgres${query}`);
    await expect(startNode(`${server.url}/postgres?sslmode=verify-full`)).rejects.toThrow(/self-signed.*sslrootcert/s);
    await expect(startNode(`${server.url}/absent`)).rejects.toThrow(/does not exist.*createdb/s);

    const plain = await newDatabase("postgres");
    await expectToServe(`${plain}?sslmode=prefer`);
    await expect(startNode(`${plain}?sslmode=require`)).rejects.toThrow("Turn on TLS");
  });

  test.runIf(existsSync(PGBOUNCER) || process.env.FOYER_REQUIRE_ALL_TESTS)(
    "PgBouncer in session mode serves",
    async () => {
      const direct = new URL(await newDatabase("postgres"));
      const port = await freePort();
      const home = folder({
        "pgbouncer.ini": `[databases]\n* = host=127.0.0.1 port=${direct.port} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any\npool_mode = session\n`,
      });
      chmodSync(home, 0o755);
      // PgBouncer refuses to run as root.
      const asUser = process.getuid() === 0 ? ["--user", "postgres"] : [];
      const pooler = spawn(PGBOUNCER, [...asUser, join(home, "pgbouncer.ini")], { stdio: "ignore" });
      onTestFinished(() => void pooler.kill());
      const pooled = `postgres://postgres@127.0.0.1:${port}${direct.pathname}`;
      await expect.poll(() => runSql(pooled, "select 1")).toBeUndefined();
      await expectToServe(pooled);
      expect(await inDatabase(pooled, "select current_setting('statement_timeout') as time")).toEqual([
        { time: "1min" },
      ]);
    },
  );

  test("a new database in LATIN1 is refused, and one that is already in use opens with a warning", async () => {
    const name = `test_${randomUUID().replaceAll("-", "")}`;
    const location = `${inject("postgresUrl")}/${name}`;
    await runSql(
      `${inject("postgresUrl")}/postgres`,
      `create database ${name} encoding 'LATIN1' locale 'C' template template0`,
    );
    await expect(startNode(location)).rejects.toThrow(/encoding is LATIN1.*UTF8/s);

    await runSql(
      location,
      `${MIGRATIONS[0]}; create table migrations (version integer, applied_at bigint); insert into migrations values (1, 0)`,
    );
    const gateway = await startNode(location);
    expect((await gateway.invoke("text.sha256", { text: "Renée" })).body.status).toBe("completed");
    expect(await gateway.invoke("text.sha256", { text: "山田" })).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining("not in UTF-8") } },
    });
    expect(gateway.output.stderr).toContain("database_encoding");
  });
});
