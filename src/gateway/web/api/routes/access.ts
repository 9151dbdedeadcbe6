import * as z from "zod";
import * as wire from "../../../../sdk/wire/access.ts";
import { listOf, pageOf, pageQuery } from "../../../../sdk/wire/common.ts";
import * as assignments from "../../../access/assignments.ts";
import * as keys from "../../../access/keys.ts";
import { identityOf } from "../../../access/organizations.ts";
import { permissionCatalog } from "../../../access/permission-catalog.ts";
import * as principals from "../../../access/principals.ts";
import { ADMIN, USE } from "../../../access/rights.ts";
import * as roles from "../../../access/roles.ts";
import { listCatalog } from "../../../catalog/catalog.ts";
import { route } from "../../http/route.ts";

export const accessRoutes = [
  route({
    method: "GET",
    path: "/v1/me",
    summary: "Read who this key is, and what it may do",
    permissions: [],
    reply: wire.identity,
    handle: ({ caller }, { database }) => identityOf(database, caller),
  }),
  route({
    method: "GET",
    path: "/v1/permissions",
    summary: "List the permissions that a role can hold",
    permissions: [USE],
    reply: wire.permissionCatalog,
    handle: async ({ caller }, { database }) => permissionCatalog(await listCatalog(database, caller)),
  }),
  route({
    method: "POST",
    path: "/v1/api-keys",
    summary: "Create a key, for yourself or as an admin",
    permissions: [],
    body: wire.createKey,
    reply: wire.createdKey,
    status: 201,
    handle: ({ caller, body }, { database }) => keys.createKey(database, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/api-keys",
    summary: "List your keys or, as an admin, all",
    permissions: [],
    query: z.strictObject(pageQuery),
    reply: pageOf(wire.apiKey),
    handle: ({ caller, query }, { database }) => keys.listKeys(database, caller, query),
  }),
  route({
    method: "GET",
    path: "/v1/api-keys/{id}",
    summary: "Read a key's details",
    permissions: [],
    reply: wire.apiKey,
    handle: ({ caller, params }, { database }) => keys.getKey(database, caller, params.id),
  }),
  route({
    method: "DELETE",
    path: "/v1/api-keys/{id}",
    summary: "Revoke a key",
    permissions: [],
    handle: ({ caller, params }, { database }) => keys.revokeKey(database, caller, params.id),
  }),
  route({
    method: "POST",
    path: "/v1/principals",
    summary: "Create a service or a person",
    permissions: [ADMIN],
    body: wire.createPrincipal,
    reply: wire.principal,
    status: 201,
    handle: ({ caller, body }, { database }) => principals.createPrincipal(database, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/principals",
    summary: "List principals",
    permissions: [ADMIN],
    query: wire.principalQuery,
    reply: listOf(wire.principal),
    handle: async ({ caller, query }, { database }) => ({
      items: await principals.listPrincipals(database, caller, query),
    }),
  }),
  route({
    method: "GET",
    path: "/v1/principals/{id}",
    summary: "Read a principal",
    permissions: [ADMIN],
    reply: wire.principal,
    handle: ({ caller, params }, { database }) => principals.getPrincipal(database, caller.orgId, params.id),
  }),
  route({
    method: "PATCH",
    path: "/v1/principals/{id}",
    summary: "Change or disable a principal",
    permissions: [ADMIN],
    body: wire.updatePrincipal,
    reply: wire.principal,
    handle: ({ caller, params, body }, { database }) => principals.updatePrincipal(database, caller, params.id, body),
  }),
  route({
    method: "DELETE",
    path: "/v1/principals/{id}",
    summary: "Delete a principal, with its keys and private actions",
    permissions: [ADMIN],
    handle: ({ caller, params }, { database }) => principals.deletePrincipal(database, caller, params.id),
  }),
  route({
    method: "POST",
    path: "/v1/roles",
    summary: "Create a role",
    permissions: [ADMIN],
    body: wire.createRole,
    reply: wire.role,
    status: 201,
    handle: ({ caller, body }, { database }) => roles.createRole(database, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/roles",
    summary: "List roles",
    permissions: [ADMIN],
    query: z.strictObject(pageQuery),
    reply: pageOf(wire.role),
    handle: ({ caller, query }, { database }) => roles.listRoles(database, caller, query),
  }),
  route({
    method: "GET",
    path: "/v1/roles/{id}",
    summary: "Read a role",
    permissions: [ADMIN],
    reply: wire.role,
    handle: ({ caller, params }, { database }) => roles.getRole(database, caller.orgId, params),
  }),
  route({
    method: "PATCH",
    path: "/v1/roles/{id}",
    summary: "Change a role",
    permissions: [ADMIN],
    body: wire.updateRole,
    reply: wire.role,
    handle: ({ caller, params, body }, { database }) => roles.updateRole(database, caller, params.id, body),
  }),
  route({
    method: "DELETE",
    path: "/v1/roles/{id}",
    summary: "Delete a role",
    permissions: [ADMIN],
    handle: ({ caller, params }, { database }) => roles.deleteRole(database, caller, params.id),
  }),
  route({
    method: "POST",
    path: "/v1/role-assignments",
    summary: "Give a principal a role",
    permissions: [ADMIN],
    body: wire.createAssignment,
    reply: wire.assignment,
    status: 201,
    handle: ({ caller, body }, { database }) => assignments.createAssignment(database, caller, body),
  }),
  route({
    method: "GET",
    path: "/v1/role-assignments",
    summary: "List role assignments",
    permissions: [ADMIN],
    query: wire.assignmentQuery,
    reply: listOf(wire.assignment),
    handle: async ({ caller, query }, { database }) => ({
      items: await assignments.listAssignments(database, caller.orgId, query),
    }),
  }),
  route({
    method: "DELETE",
    path: "/v1/role-assignments/{id}",
    summary: "Take a role away",
    permissions: [ADMIN],
    handle: ({ caller, params }, { database }) => assignments.deleteAssignment(database, caller, params.id),
  }),
];
