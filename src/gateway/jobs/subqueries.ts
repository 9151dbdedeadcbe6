import { type Sql, sql } from "../store/sql.ts";

// For queries on other tables that depend on a job. Each takes the column that holds the id to look for.

export function jobIsOpen(jobId: Sql): Sql {
  return sql`exists (select 1 from jobs where jobs.id = ${jobId} and jobs.finished_at is null)`;
}

export function jobIsWaiting(jobId: Sql): Sql {
  return sql`exists (select 1 from jobs where jobs.id = ${jobId} and jobs.state = 'waiting')`;
}

export function jobIsPrivate(jobId: Sql): Sql {
  return sql`exists (select 1 from jobs where jobs.id = ${jobId} and jobs.private_to is not null)`;
}

/** Why a held job ended. It is null if the job only ran out of time. */
export function reasonJobEnded(jobId: Sql): Sql {
  return sql`(select error_message from jobs where jobs.id = ${jobId} and jobs.error_type <> 'approval_expired')`;
}

export function turnHasUnrecordedJob(turnId: Sql): Sql {
  return sql`exists (select 1 from jobs where jobs.turn_id = ${turnId} and jobs.recorded_context is null)`;
}
