// Writes what a busy gateway would have stored, with a few statements that each add many rows.
import { mergeCounts } from "../../dist/gateway/store/merge-counts.js";
import { openDatabase } from "../../dist/gateway/store/open.js";
import { Sql } from "../../dist/gateway/store/sql.js";

const DAY_MS = 86_400_000;
/** Just under the time for which audit records are kept, so that nothing is pruned during a run. */
const HISTORY_MS = 89 * DAY_MS;
const JOB_RETENTION_MS = 7 * DAY_MS;
const INBOX_ACTIONS = 10;

export const ACTIONS = 2000;
export const FULL_SIZE = { jobs: 1_000_000, requests: 200_000, interactions: 50_000, events: 100_000, queued: 60_000 };

const HEX = {
  sqlite: (number, digits) => `printf('%0${digits}x', ${number})`,
  postgres: (number, digits) => `lpad(to_hex(cast(${number} as bigint)), ${digits}, '0')`,
};
const INDEXES = {
  sqlite:
    "select name, sql as definition from sqlite_master where type = 'index' and sql is not null and tbl_name = 'jobs' order by rowid",
  postgres:
    "select indexname as name, indexdef as definition from pg_indexes where tablename = 'jobs' and indexname <> 'jobs_pkey'",
};

/** Adds `total` rows to a table. In `columns`, `n` is a row's number, and `at` its time within the `spanMs` before now. */
function insertion(table, total, spanMs, columns) {
  return `
    with recursive numbers (n) as (select cast(0 as bigint) union all select n + 1 from numbers where n < ${total - 1})
    insert into ${table} (${Object.keys(columns)})
    select ${Object.values(columns)}
    from (select n, ${Date.now() - spanMs} + n * ${spanMs} / ${total} as at from numbers) timed`;
}

function idOf(prefix, hex) {
  return `'${prefix}_' || ${hex("at * 1024", 14)} || ${hex("n", 12)}`;
}

/** `number` is SQL for the action's number. The first few are inbox actions. */
function actionAt(number, hex) {
  return { id: `'act_' || ${hex(number, 26)}`, name: `'service_' || ((${number}) % 40) || '.action_' || (${number})` };
}

function actions({ orgId, endpoint }, hex) {
  const text = { type: "string", description: "The record's id, as the service gave it." };
  const schema = { type: "object", required: ["id"], properties: { id: text, limit: { type: "integer", minimum: 1 } } };
  return insertion("actions", ACTIONS, HISTORY_MS, {
    ...actionAt("n", hex),
    org_id: `'${orgId}'`,
    kind: `case when n < ${INBOX_ACTIONS} then 'inbox' else 'http' end`,
    description: "'Finds the records of kind ' || n || ' that match, and gives them with their latest changes.'",
    input_schema: `'${JSON.stringify(schema).replaceAll("'", "''")}'`,
    visibility: "'organization'",
    endpoint_url: `case when n >= ${INBOX_ACTIONS} then '${endpoint}' end`,
    invocation_format: "'legacy'",
    created_at: "at",
    updated_at: "at",
  });
}

/** Half of the jobs are of one action. Each filter has a value that is common, and one that is rare or only old. */
function jobs({ orgId, ownerId, memberId, size }, hex) {
  const action = actionAt(`case when n % 2 = 0 then ${INBOX_ACTIONS} else n / 2 % ${ACTIONS} end`, hex);
  const isPlatform = "n % 1000 = 7";
  const hasFailed = "n % 101 = 0";
  return insertion("jobs", size.jobs, HISTORY_MS, {
    id: idOf("job", hex),
    org_id: `'${orgId}'`,
    action_name: `case when ${isPlatform} then 'time.now' else ${action.name} end`,
    action_id: `case when not ${isPlatform} then ${action.id} end`,
    kind: `case when ${isPlatform} then 'builtin' else 'http' end`,
    secret_version: `case when ${isPlatform} then null when n < 100 then 2 else 1 end`,
    idempotent: "0",
    caller_id: `case when n < 100 then '${memberId}' else '${ownerId}' end`,
    caller_kind: "'human'",
    origin: "'direct_action_invoke'",
    correlation_id: `'request-' || ${hex("n * 2654435761 % 4294967296", 8)}`,
    idempotency_key: `case when at > ${Date.now() - JOB_RETENTION_MS + DAY_MS} then 'key ' || n end`,
    input: `'{"id":"A-' || n || '","limit":20}'`,
    state: `case when ${hasFailed} then 'failed' else 'completed' end`,
    attempt: "1",
    outcome: `case when n % 101000 = 0 then 'unknown' when ${hasFailed} then 'not_sent' else 'sent' end`,
    output: `case when not ${hasFailed} then '{"ok":true}' end`,
    error_type: `case when ${hasFailed} then 'no_answer' end`,
    error_message: `case when ${hasFailed} then 'The endpoint did not answer.' end`,
    kept_as: `case when n % 101000 = 0 or at > ${Date.now() - JOB_RETENTION_MS + DAY_MS} then 'both' else 'audit' end`,
    created_at: "at",
    started_at: "at",
    finished_at: "at",
  });
}

/** Each request names one of 3,360 days, so a day has about 60. */
function requests({ orgId, size }, hex) {
  const action = actionAt(`case when n < 100 then 0 else 1 + n % ${INBOX_ACTIONS - 1} end`, hex);
  const twoDigits = (number) => `substr(cast(101 + ${number} as text), 2)`;
  const date = `(2020 + n % 10) || '-' || ${twoDigits("n / 10 % 12")} || '-' || ${twoDigits("n / 120 % 28")}`;
  return insertion("inbox_requests", size.requests, HISTORY_MS, {
    id: idOf("req", hex),
    org_id: `'${orgId}'`,
    reference: `upper(${hex("n", 8)})`,
    action_id: action.id,
    action_name: action.name,
    title: "'Book a table'",
    job_id: idOf("job", hex),
    source: "'public_request'",
    input: `'{"name":"Guest ' || n || '","date":"' || ${date} || '","time":"19:30","party_size":2}'`,
    search_text: `'guest ' || n || ' ' || ${date} || ' 19:30 2'`,
    status:
      "case when n < 100 then 'declined' when n % 10 = 0 then 'spam' when n % 10 = 1 then 'new' else 'confirmed' end",
    created_at: "at",
  });
}

function interactions({ orgId, ownerId, memberId, size }, hex) {
  const target = `case when n < 100 then '${memberId}' else '${ownerId}' end`;
  const kind = "case when n < 100 then 'request_information' else 'request_approval' end";
  const rest = '"title":"Go on?","spec":{"mode":"confirm"},"resolution_policy":{"type":"any_of"}';
  return insertion("interactions", size.interactions, HISTORY_MS, {
    id: idOf("int", hex),
    org_id: `'${orgId}'`,
    kind,
    status: "case when n < 100 then 'cancelled' when n % 500 = 0 then 'pending' else 'expired' end",
    question: `'{"kind":"' || ${kind} || '","target_user_ids":["' || ${target} || '"],${rest}}'`,
    targets: `' ' || ${target} || ' '`,
    created_by: `'${ownerId}'`,
    responses: "'[]'",
    expires_at: `${Date.now() + DAY_MS}`,
    created_at: "at",
    updated_at: "at",
  });
}

function events({ orgId, ownerId, size }, hex) {
  return insertion("audit_events", size.events, HISTORY_MS, {
    id: idOf("evt", hex),
    org_id: `'${orgId}'`,
    type: "'inbox.marked'",
    actor_principal_id: `'${ownerId}'`,
    subject_id: idOf("req", hex),
    details: `'{"status":"confirmed"}'`,
    created_at: "at",
  });
}

/** The gateway and PostgreSQL would soon do this by themselves, in the middle of a timing. */
async function finishUpkeep(database) {
  const unmerged = new Sql(`select 1 from invocation_counts where not is_merged
    union all select 1 from request_counts where not is_merged limit 1`);
  while ((await database.query(unmerged)).length > 0) await mergeCounts(database);
  await database.query(new Sql("vacuum analyze"));
}

async function inDatabase(location, work) {
  const database = await openDatabase(location);
  try {
    await database.transaction(async (transaction) => {
      if (database.dialect === "postgres") await transaction.script("set local statement_timeout = 0");
      await work(transaction, database.dialect);
    });
    if (database.dialect === "postgres") await finishUpkeep(database);
  } finally {
    await database.close();
  }
}

/** The rows belong to an organization, its owner and a member who already exist. */
export function fillHistory(location, setup) {
  return inDatabase(location, async (transaction, dialect) => {
    // Building an index at the end is quicker than adding each row to it.
    const indexes = await transaction.query(new Sql(INDEXES[dialect]));
    for (const { name } of indexes) await transaction.script(`drop index ${name}`);
    for (const rows of [actions, jobs, requests, interactions, events])
      await transaction.script(rows(setup, HEX[dialect]));
    for (const { definition } of indexes) await transaction.script(definition);
  });
}

/** Queues jobs that are like the one whose id is given. */
export function fillQueue(location, jobId, total) {
  return inDatabase(location, (transaction, dialect) => {
    const copied =
      "org_id action_name action_id kind invocation_format idempotent caller_id caller_kind key_id origin input";
    const columns = copied.split(" ").map((name) => [name, `(select ${name} from jobs where id = '${jobId}')`]);
    return transaction.script(
      insertion("jobs", total, 60_000, {
        ...Object.fromEntries(columns),
        id: idOf("job", HEX[dialect]),
        state: "'queued'",
        attempt: "0",
        created_at: "at",
        run_at: "at",
        due_at: `at + ${DAY_MS}`,
      }),
    );
  });
}
