import type { Database } from "./database.ts";
import { LIST_MIGRATION } from "./list-migration.ts";

/** One script for both stores, or one for each. */
type Migration = string | Readonly<Record<Database["dialect"], string>>;

/** Migrations are numbered from 1, in this order. A released one never changes: add another. */
export const MIGRATIONS: readonly Migration[] = [
  `
  create table settings (name text primary key, value text not null);
  create table organizations (id text primary key, name text not null, slug text not null unique, created_at bigint not null);

  create table principals (
    id text primary key, org_id text not null references organizations, kind text not null, name text not null,
    state text not null, description text, owner_id text, metadata text, tags text,
    tool_selectors text, integration_access text,
    created_at bigint not null, updated_at bigint not null
  );
  create index principals_by_org on principals (org_id);

  create table roles (
    id text primary key, org_id text not null references organizations, name text not null, description text,
    permissions text not null, system_defined integer not null, tags text,
    created_at bigint not null, updated_at bigint not null, unique (org_id, name)
  );

  create table role_assignments (
    id text primary key, org_id text not null, principal_id text not null references principals,
    role_id text not null references roles on delete cascade, granted_by text, created_at bigint not null,
    unique (principal_id, role_id)
  );

  create table api_keys (
    id text primary key, org_id text not null, name text not null, hash text not null unique, key_prefix text not null,
    principal_id text not null references principals, scope_role_id text references roles, org_role text,
    action_names text, for_team integer not null, expires_at bigint, last_used_at bigint, tags text,
    created_at bigint not null, updated_at bigint not null, unique (org_id, name)
  );

  create table console_tokens (hash text primary key, kind text not null, key_id text not null, expires_at bigint not null);
  create index console_tokens_by_key on console_tokens (key_id);

  create table audit_events (
    id text primary key, org_id text not null, type text not null, actor_principal_id text not null,
    subject_id text not null, details text not null, created_at bigint not null
  );
  create index audit_events_by_org on audit_events (org_id, id);
  create index audit_events_by_age on audit_events (created_at);

  create table actions (
    id text primary key, org_id text not null references organizations, name text not null, kind text not null,
    title text, description text, input_schema text, output_schema text, annotations text, tags text, approval text,
    owner_id text, visibility text not null,
    endpoint_url text, invocation_format text not null, sealed_secret text, secret_version integer,
    input_fields text, notify text, is_public integer not null default 0,
    created_at bigint not null, updated_at bigint not null, unique (org_id, name)
  );

  create table accounts (
    id text primary key, org_id text not null references organizations, provider text not null, name text not null,
    prefix text not null, owner_kind text not null, owner_id text, sealed_credentials text not null, tools text,
    created_at bigint not null, updated_at bigint not null
  );
  create index accounts_by_prefix on accounts (org_id, prefix);

  create table workers (
    id text primary key, org_id text not null, principal_id text not null, owner_id text, instance_id text not null,
    session_token text not null, action_names text not null, draining integer not null, present_until bigint not null,
    created_at bigint not null, unique (org_id, instance_id)
  );

  create table jobs (
    id text primary key, org_id text not null, action_name text not null, action_id text, account_id text,
    kind text not null, invocation_format text, idempotent integer not null, private_to text,
    caller_id text not null, caller_kind text not null, driver_id text, key_id text, origin text not null,
    correlation_id text, idempotency_key text, input text not null,
    state text not null, attempt integer not null, lease_token text, lease_lapsed integer not null default 0,
    due_at bigint, run_at bigint, cancel_requested_at bigint, cancel_reason text,
    outcome text, output text, error_type text, error_message text, http_status integer, secret_version integer,
    resolved_by text, resolution_note text,
    interaction_id text, definition_hash text, decided_by text,
    session_id text, turn_id text, tool_call_id text, returned_context text, recorded_context text,
    kept_as text not null default 'both', created_at bigint not null, started_at bigint, finished_at bigint
  );
  create unique index jobs_by_key on jobs (caller_id, action_name, idempotency_key) where idempotency_key is not null;
  create unique index jobs_by_tool_call on jobs (turn_id, tool_call_id) where turn_id is not null;
  create index jobs_by_org on jobs (org_id, id);
  create index jobs_by_inbox_request on jobs (correlation_id) where origin = 'inbox_email';
  create index jobs_open on jobs (state, due_at) where finished_at is null;
  create index jobs_unknown on jobs (org_id, id) where outcome = 'unknown';
  create index jobs_finished on jobs (kept_as, finished_at) where finished_at is not null;
  create index jobs_unrecorded on jobs (session_id) where turn_id is not null and recorded_context is null;

  create table interactions (
    id text primary key, org_id text not null, kind text not null, status text not null, question text not null,
    targets text not null, created_by text not null, driver_id text, job_id text, session_id text,
    responses text not null, outcome text, cancel_reason text, expires_at bigint not null,
    created_at bigint not null, updated_at bigint not null
  );
  create index interactions_by_org on interactions (org_id, id);
  create index interactions_by_age on interactions (updated_at);
  create index interactions_open on interactions (org_id) where status = 'pending';

  create table sessions (
    id text primary key, org_id text not null, agent_id text not null references principals, created_by text not null,
    last_sequence bigint not null, covers_through_sequence bigint not null,
    created_at bigint not null, updated_at bigint not null
  );
  create index sessions_by_org on sessions (org_id, id);
  create index sessions_by_age on sessions (updated_at);

  create table turns (
    id text primary key, session_id text not null references sessions on delete cascade, status text not null,
    idempotency_key text, context_bytes integer not null, single_call integer not null, expires_at bigint not null,
    created_at bigint not null, finished_at bigint
  );
  create index turns_by_session on turns (session_id, id);
  create unique index turns_open on turns (session_id) where status = 'running';

  create table messages (
    session_id text not null references sessions on delete cascade, sequence bigint not null, id text not null,
    turn_id text, role text not null, context_name text, content text not null, created_at bigint not null,
    primary key (session_id, sequence)
  );
  create index messages_context on messages (session_id, context_name, sequence) where context_name is not null;

  create table inbox_requests (
    id text primary key, org_id text not null references organizations, reference text not null,
    action_id text not null, action_name text not null, title text not null, private_to text,
    job_id text not null unique, source text not null, input text not null, status text not null,
    notify text, email_status text, email_error text, email_job_id text, email_attempts integer not null default 0,
    email_due_at bigint, created_at bigint not null, unique (org_id, reference)
  );
  create index inbox_by_org on inbox_requests (org_id, id);
  create index inbox_by_status on inbox_requests (org_id, status, id);
  create index inbox_emails_due on inbox_requests (email_due_at) where email_status = 'pending';

  create table daily_counts (scope text not null, day bigint not null, used integer not null, primary key (scope, day));
  `,
  `
  alter table jobs add column read_only integer not null default 0;
  alter table jobs add column resolved_at bigint;
  alter table jobs add column result_owed integer not null default 0;
  alter table jobs add column result_delay_ms bigint not null default 0;
  create index jobs_writes_by_caller on jobs (caller_id, id) where read_only = 0;
  create index jobs_result_owed on jobs (caller_id, action_name) where result_owed = 1;

  update jobs set result_owed = 1
  where (finished_at is null or outcome = 'unknown') and origin <> 'public_request'
    and (idempotency_key like 'input %' or (driver_id is not null and idempotency_key like driver_id || ' input %'));

  alter table inbox_requests add column is_limit_notice integer not null default 0;
  `,
  `
  alter table actions add column timeout_seconds integer;
  alter table actions add column standard_webhooks integer not null default 0;
  alter table jobs add column request_id text;
  alter table jobs add column traceparent text;
  `,
  `
  create table policies (
    id text primary key, org_id text not null references organizations, name text not null, actions text not null,
    writes_only integer not null, approval text not null,
    created_at bigint not null, updated_at bigint not null, unique (org_id, name)
  );

  create table notices (
    id text primary key, org_id text not null, channel text not null, notify text not null,
    subject text not null, attempts integer not null, due_at bigint not null
  );
  create index notices_due on notices (due_at);

  create table notice_secrets (org_id text primary key references organizations, sealed text not null, version integer not null);

  alter table interactions add column requirements_hash text;
  alter table actions add column marked_by_admin integer not null default 0;
  alter table accounts add column marked_by_admin integer not null default 0;
  alter table accounts add column address_version integer not null default 0;
  update accounts set marked_by_admin = 1 where owner_kind <> 'person';
  `,
  `
  alter table accounts add column version integer not null default 0;
  alter table accounts add column skipped text;
  `,
  `
  alter table inbox_requests add column message text;
  `,
  `
  alter table actions add column time_zone text;
  alter table actions add column capacity text;
  alter table inbox_requests add column slot text;
  alter table inbox_requests add column slot_date text;
  alter table inbox_requests add column seats integer;
  create index inbox_by_slot on inbox_requests (action_id, slot_date);
  `,
  `
  alter table organizations add column oauth_registration text not null default 'open';
  alter table api_keys add column purpose text;
  alter table api_keys add column client_id text;
  alter table api_keys add column client_name text;
  alter table jobs add column client_id text;
  alter table jobs add column client_name text;

  create table oauth_clients (
    id text primary key, name text not null, redirect_uris text not null, secret_hash text,
    was_used integer not null default 0, expires_at bigint not null
  );

  create table oauth_connections (
    key_id text primary key references api_keys on delete cascade, agent_id text,
    audience text not null, redirect_uri text not null, code_challenge text not null
  );

  create table oauth_tokens (
    hash text primary key, kind text not null, key_id text not null references api_keys on delete cascade,
    was_used integer not null default 0, expires_at bigint not null
  );
  create index oauth_tokens_by_key on oauth_tokens (key_id);
  create index oauth_tokens_by_expiry on oauth_tokens (expires_at);
  `,
  `
  alter table actions add column guest_pages text;
  alter table jobs add column sender text;
  alter table jobs add column is_withdrawn integer not null default 0;

  alter table inbox_requests add column status_token text;
  alter table inbox_requests add column referrer text;
  alter table inbox_requests add column answers integer not null default 0;
  alter table inbox_requests add column guest_email_status text;
  alter table inbox_requests add column guest_email_error text;
  alter table inbox_requests add column guest_email_job_id text;
  alter table inbox_requests add column guest_email_attempts integer not null default 0;
  alter table inbox_requests add column guest_email_due_at bigint;
  create unique index inbox_by_status_token on inbox_requests (status_token);
  create index inbox_guest_emails_due on inbox_requests (guest_email_due_at) where guest_email_status = 'pending';

  create table unpushed_requests (
    id text primary key, org_id text not null references organizations, action_name text not null,
    input text not null, cause text not null, created_at bigint not null
  );
  create index unpushed_by_org on unpushed_requests (org_id, id);
  `,
  `
  alter table inbox_requests add column search_text text;
  create index inbox_without_search_text on inbox_requests (org_id) where search_text is null;
  create index inbox_by_age on inbox_requests (created_at, id);

  insert into roles (id, org_id, name, permissions, system_defined, created_at, updated_at)
  select 'role_' || substr(id, 5), id, 'Inbox', '["foyer.inbox.read","foyer.inbox.answer"]', 1, now_ms(), now_ms()
  from organizations where id not in (select org_id from roles where name = 'Inbox');
  `,
  LIST_MIGRATION,
];
