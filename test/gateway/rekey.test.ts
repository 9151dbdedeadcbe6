import { chownSync, existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { verifyDelivery } from "../../dist/sdk/receiver.js";
import { admin, adminJson, refusalWith } from "../support/admin.ts";
import { folder } from "../support/command.ts";
import { apiOf, contentsOf, ENV, gatewayOn, OWNER_KEY, onEachStore, runScript, startNode } from "../support/gateway.ts";
import { postJson } from "../support/inbox.ts";
import { mailServer } from "../support/providers.ts";
import { serve } from "../support/servers.ts";

const NEW_KEY = "another secret key that is long enough";
const BOTH_KEYS = { ...ENV, FOYER_NEW_SECRET_KEY: NEW_KEY };
const WITH_NEW_KEY = { env: { FOYER_SECRET_KEY: NEW_KEY } };
const WITH_KEY_FILE = { env: { FOYER_ADMIN_KEY: OWNER_KEY } };

/** It reads a copy of a SQLite file, which would otherwise stay open in this process, in the way of `rekey`. */
async function storedIn(database) {
  if (!existsSync(database)) return contentsOf(database);
  return contentsOf((await adminJson(database, `backup ${join(folder(), "copy.db")}`)).file);
}

/** Finds sealed values by their form, so that one in a column that `rekey` does not know is found too. */
async function sealedValuesIn(database) {
  const words = JSON.stringify(await storedIn(database)).match(/(?<=")[\w+/]{38,}={0,2}(?=\\?")/g);
  const isBase64 = (word) => Buffer.from(word, "base64").toString("base64") === word;
  return words.filter((word) => isBase64(word) && !/^[\da-f]+$/.test(word));
}

onEachStore((store) => {
  test("every secret works under the new key, and a call that waited for approval still runs", async () => {
    const before = await gatewayOn(store);
    const { database } = before;
    const [mail, approver] = [await mailServer(), await before.member("User", { kind: "human" })];
    let isRekeyed = false;
    const told = [];
    const chat = await serve((request, response) => {
      if (isRekeyed) told.push(request);
      response.writeHead(isRekeyed ? 200 : 503).end();
    });
    const approval = (path) => ({ approver_ids: [approver.id], notify: { url: `${chat.url}/${path}` } });
    await before.post("/v1/accounts", { provider: "email", name: "Mail", credentials: mail.credentials() });
    await before.post("/v1/policies", { name: "money", actions: ["refund"], approval: approval("policy") });
    await before.post("/v1/actions", {
      name: "book",
      endpoint_kind: "inbox",
      public: true,
      notify: { url: `${chat.url}/inbox` },
    });
    const { action, requests } = await before.httpAction("refund", undefined, { approval: approval("action") });
    const { signing_secret: noticeSecret } = await before.post("/v1/notices/secret/rotate");
    const held = (await before.invoke("refund")).body;

    expect(await admin(database, "rekey", BOTH_KEYS)).toEqual(refusalWith("Stop every node"));
    await before.kill("SIGTERM");
    await runScript(database, "update notices set due_at = 0");
    const sealedBefore = await sealedValuesIn(database);
    expect(await adminJson(database, "rekey", BOTH_KEYS)).toEqual({ secrets: 8 });
    // The ninth is the value that the key is checked against.
    expect(sealedBefore).toHaveLength(9);
    expect((await sealedValuesIn(database)).filter((value) => sealedBefore.includes(value))).toEqual([]);
    await expect(startNode(database)).rejects.toThrow("FOYER_SECRET_KEY is not the key");

    isRekeyed = true;
    const after = await startNode(database, WITH_NEW_KEY);
    const toldAt = () => told.map(({ url }) => url).sort();
    await expect.poll(toldAt).toEqual(["/action", "/policy"]);
    await apiOf(after.url, approver.key).post(`/v1/interactions/${held.interaction_id}/respond`, { value: true });
    await expect.poll(() => after.get(`/v1/jobs/${held.job_id}`)).toMatchObject({ status: "completed" });
    await verifyDelivery(requests[0], { secret: action.signing_secret });
    await after.invoke("refund");
    await postJson(`${after.url}/public/default/book`, {});
    await expect.poll(toldAt).toEqual(["/action", "/action", "/inbox", "/policy", "/policy"]);
    for (const notice of told) await verifyDelivery(notice, { secret: noticeSecret });
    await after.invoke("email.send", { to: "guest@example.test", subject: "Table", text: "Friday." });
    expect(mail.mails).toHaveLength(1);
  });

  test("a wrong key, a weak key or a fault halfway changes nothing", async () => {
    const gateway = await gatewayOn(store);
    const { database } = gateway;
    await gateway.httpAction("refund");
    await gateway.post("/v1/notices/secret/rotate");
    await gateway.kill("SIGTERM");
    await runScript(database, "update notice_secrets set sealed = 'damaged'");
    const contents = await storedIn(database);
    for (const [env, words] of [
      [ENV, "FOYER_NEW_SECRET_KEY must be set"],
      [{ ...ENV, FOYER_NEW_SECRET_KEY: "short" }, "32 characters"],
      [{ ...ENV, FOYER_NEW_SECRET_KEY: ENV.FOYER_SECRET_KEY }, "is the same"],
      [{ ...BOTH_KEYS, FOYER_SECRET_KEY: "x".repeat(32) }, "is not the key"],
      [BOTH_KEYS, "notice_secrets.sealed of org_"],
    ])
      expect(await admin(database, "rekey", env)).toEqual(refusalWith(words));
    expect(await storedIn(database)).toEqual(contents);
  });
});

test("a key file gets a new key and keeps the old, outlasts a change that is cut off, and can give way to the variable", async () => {
  const gateway = await gatewayOn("sqlite", WITH_KEY_FILE);
  const { database } = gateway;
  const keyFile = `${database}.key`;
  await gateway.httpAction("refund");
  await gateway.kill("SIGTERM");
  const oldKey = readFileSync(keyFile, "utf8");
  const { old_key_file: oldKeyFile, ...result } = await adminJson(database, "rekey");
  expect([result, readFileSync(oldKeyFile, "utf8")]).toEqual([{ secrets: 1, key_file: keyFile }, oldKey]);
  if (process.platform !== "win32") expect(statSync(keyFile).mode & 0o777).toBe(0o600);

  // This is how the files stand between the commit and the renaming.
  renameSync(keyFile, `${keyFile}.new`);
  renameSync(oldKeyFile, keyFile);
  const remedy = `mv ${keyFile}.new ${keyFile}`;
  await expect(startNode(database, WITH_KEY_FILE)).rejects.toThrow(remedy);
  expect(await admin(database, "rekey")).toEqual(refusalWith(remedy));
  renameSync(`${keyFile}.new`, keyFile);

  await adminJson(database, "rekey", { FOYER_NEW_SECRET_KEY: NEW_KEY });
  expect((await (await startNode(database, WITH_NEW_KEY)).invoke("refund")).body.status).toBe("completed");
});

test.runIf(process.getuid?.() === 0)("a key file that root replaces still belongs to the gateway's user", async () => {
  const { database, kill } = await gatewayOn("sqlite", WITH_KEY_FILE);
  await kill("SIGTERM");
  chownSync(`${database}.key`, 4321, 4322);
  await adminJson(database, "rekey");
  expect(statSync(`${database}.key`)).toMatchObject({ uid: 4321, gid: 4322 });
});

test.runIf(inject("postgresUrl"))("a node that was cut off during the change stops when it is back", async () => {
  const { database, pid, output, exited } = await gatewayOn("postgres");
  process.kill(pid, "SIGSTOP");
  const others = "pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()";
  await runScript(database, `select pg_terminate_backend(pid, 5000) from ${others}`);
  await adminJson(database, "rekey", BOTH_KEYS);
  process.kill(pid, "SIGCONT");
  expect((await exited)[0]).toBe(1);
  expect(output.stderr).toContain("Start it with the new key.");
});
