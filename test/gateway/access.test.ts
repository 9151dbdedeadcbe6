import { Client } from "@deepnoodle/mobius";
import { expect, test } from "vitest";
import { apiOf, gatewayOn, inDatabase, onEachStore } from "../support/gateway.ts";
import { serve } from "../support/servers.ts";

onEachStore((store) => {
  test("the Mobius SDK manages roles and principals, and lists invocations", async () => {
    const gateway = await gatewayOn(store);
    const sdk = new Client({ apiKey: gateway.key, baseURL: gateway.url, retry: 0 });
    const role = await sdk.createRole({ name: "clock", permissions: ["actions.execute.uuid.generate"] });
    const principal = await sdk.createPrincipal({ name: "cron" });
    const assignment = await sdk.createRoleAssignment({ principal_id: principal.id, role_name: "clock" });
    expect((await sdk.listRoleAssignments({ principalId: principal.id })).items).toEqual([assignment]);
    expect((await sdk.listRoles()).items.map(({ name }) => name).sort()).toEqual([
      "Admin",
      "Inbox",
      "Owner",
      "User",
      "Viewer",
      "Worker",
      "clock",
    ]);
    expect((await sdk.listOrgPermissions()).action_groups).toContainEqual(
      expect.objectContaining({ id: "actions.execute.time.*" }),
    );

    const cron = apiOf(
      gateway.url,
      (await gateway.post("/v1/api-keys", { name: "cron", principal_id: principal.id })).key,
    );
    expect((await cron.invoke("time.now")).body.error).toMatchObject({
      code: "permission_denied",
      details: { permission: "actions.execute.time.now" },
    });
    await sdk.updateRole(role.id, { permissions: ["actions.execute.time.*"] });
    const { body } = await cron.invoke("time.now");
    expect((await cron.get(`/v1/jobs/${body.job_id}`)).status).toBe("completed");
    expect((await sdk.listActionInvocations({ actionName: "time.now" })).items).toMatchObject([
      { actor_principal_id: principal.id, actor_principal_type: "service" },
    ]);

    await sdk.updatePrincipal(principal.id, { state: "disabled" });
    expect((await cron.invoke("time.now")).status).toBe(401);
    expect((await sdk.listPrincipals({ kind: "service" })).items).toEqual([]);
    await sdk.updatePrincipal(principal.id, { state: "active" });
    await sdk.deleteRoleAssignment(assignment.id);
    expect((await cron.invoke("time.now")).status).toBe(403);
    await sdk.deleteRole(role.id);
    await sdk.deletePrincipal(principal.id);
    await expect(sdk.getPrincipal(principal.id)).rejects.toMatchObject({
      status: 404,
      code: "not_found",
      requestId: expect.any(String),
    });
  });

  test("nobody sees another person's private action or its calls, not even an owner", async () => {
    const gateway = await gatewayOn(store);
    const [ana, ben] = [
      await gateway.member("User", { kind: "human" }),
      await gateway.member("User", { kind: "human" }),
    ];
    const { id } = await ana.post("/v1/actions", { name: "diary", endpoint_url: (await serve()).url });
    const { job_id } = (await ana.invoke("diary")).body;
    const ownership = (who, body) => who.send("PATCH", `/v1/resources/action/${id}/ownership`, body);
    const expectHidden = async (other) => {
      for (const path of ["/v1/catalog/actions", "/v1/action-invocations", "/v1/jobs", "/v1/permissions"])
        expect(JSON.stringify(await other.get(path))).not.toContain("diary");
      const tries = [
        other.invoke("diary"),
        other.send("GET", `/v1/jobs/${job_id}`),
        other.send("DELETE", "/v1/actions/diary"),
        ownership(other, {}),
      ];
      expect((await Promise.all(tries)).map(({ status }) => status)).toEqual([404, 404, 404, 404]);
    };
    for (const other of [ben, gateway, await gateway.otherOrganization()]) await expectHidden(other);

    expect((await ownership(ana, { visibility: "organization" })).status).toBe(400);
    expect((await ownership(ana, { visibility: "organization", confirm_audience_expansion: true })).body.posture).toBe(
      "shared_by_you",
    );
    expect((await ben.get("/v1/catalog/actions/diary")).posture).toBe("someone_else");
    expect((await ben.send("PATCH", "/v1/actions/diary", { title: "Mine" })).status).toBe(403);
    await ana.invoke("diary");
    expect((await ben.get("/v1/action-invocations")).items).toHaveLength(1);
    await ownership(ana, { visibility: "private" });
    await expectHidden(ben);
  });

  test("another organization's records do not exist", async () => {
    const gateway = await gatewayOn(store);
    const { id, roleId, keyId } = await gateway.member(["mobius.resource.use"]);
    await gateway.httpAction("ours");
    const { job_id } = (await gateway.invoke("ours")).body;
    const other = await gateway.otherOrganization();
    const tries = [
      ...[`/v1/principals/${id}`, `/v1/roles/${roleId}`, `/v1/api-keys/${keyId}`].flatMap((path) => [
        ["GET", path],
        ["DELETE", path],
      ]),
      ["GET", `/v1/jobs/${job_id}`],
      ["POST", "/v1/actions/ours/invoke"],
      ["POST", "/v1/api-keys", { name: "k", principal_id: id }],
      ["POST", "/v1/role-assignments", { principal_id: id, role_name: "Admin" }],
      ["POST", "/v1/principals", { name: "p", role_ids: [roleId] }],
    ];
    for (const request of tries) expect((await other.send(...request)).status, request[1]).toBe(404);
    expect((await other.get("/v1/action-invocations")).items).toEqual([]);
    await other.post("/v1/actions", { name: "ours", endpoint_kind: "worker" });
  });

  test("nobody grants, or takes away, more than they hold", async () => {
    const gateway = await gatewayOn(store);
    const narrow = await gateway.member(["mobius.org.admin", "actions.execute.time.*"]);
    const [admin, user] = [
      await gateway.member("Admin", { kind: "human" }),
      await gateway.member("User", { kind: "human" }),
    ];
    const capped = await gateway.member("User", { kind: "human", key: { action_names: ["time.now"] } });
    const me = await gateway.get("/v1/me");
    const tries = [
      [narrow, "POST", "/v1/roles", { name: "r", permissions: ["actions.execute.*"] }],
      [narrow, "PATCH", `/v1/roles/${narrow.roleId}`, { permissions: ["mobius.resource.build"] }],
      [narrow, "POST", "/v1/role-assignments", { principal_id: narrow.id, role_name: "User" }],
      [narrow, "POST", "/v1/principals", { name: "p", role_ids: [admin.roleId] }],
      [narrow, "POST", "/v1/api-keys", { name: "k" }],
      [admin, "POST", "/v1/api-keys", { name: "k", role: "Owner" }],
      [admin, "POST", "/v1/api-keys", { name: "k", principal_id: user.id }],
      [admin, "POST", "/v1/principals", { name: "p", owner_id: user.id }],
      [admin, "PATCH", `/v1/principals/${me.principal.id}`, { state: "disabled" }],
      [admin, "DELETE", `/v1/api-keys/${me.key_id}`],
      [admin, "PATCH", `/v1/roles/${user.roleId}`, { permissions: [] }],
      [user, "POST", "/v1/api-keys", { name: "k", role: "Viewer" }],
      [capped, "POST", "/v1/api-keys", { name: "k", principal_id: capped.id }],
      [capped, "POST", "/v1/actions/uuid.generate/invoke"],
    ];
    for (const [who, ...request] of tries)
      expect((await who.send(...request)).status, JSON.stringify(request)).toBe(403);
    await narrow.post("/v1/roles", { name: "r", permissions: ["actions.execute.time.now"] });
    expect((await gateway.send("DELETE", `/v1/principals/${me.principal.id}`)).status).toBe(409);
  });

  test("a key acts within its role and its cap, until it expires or is revoked", async () => {
    const gateway = await gatewayOn(store);
    const created = await gateway.post("/v1/api-keys", { name: "viewer", role: "Viewer" });
    const viewer = apiOf(gateway.url, created.key);
    expect(created.key_prefix).toBe(created.key.slice(0, 8));
    expect([
      (await viewer.send("GET", "/v1/catalog/actions")).status,
      (await viewer.invoke("time.now")).status,
    ]).toEqual([200, 403]);
    await gateway.ok("DELETE", `/v1/api-keys/${created.id}`);
    expect((await viewer.send("GET", "/v1/catalog/actions")).status).toBe(401);

    const cap = await gateway.post("/v1/roles", {
      name: "cap",
      permissions: ["actions.execute.time.now", "mobius.org.admin"],
    });
    const capped = await gateway.member("User", { key: { scope_role_id: cap.id, expires_at: "2999-01-01T00:00:00Z" } });
    expect((await capped.get("/v1/me")).permissions).toEqual(["actions.execute.time.now"]);
    expect((await gateway.send("DELETE", `/v1/roles/${cap.id}`)).status).toBe(409);
    await inDatabase(gateway.database, "update api_keys set expires_at = 1 where expires_at is not null");
    expect((await capped.invoke("time.now")).status).toBe(401);
  });
});
