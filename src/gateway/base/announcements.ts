/** The messages that nodes send each other through the database. */
export const ANNOUNCEMENTS = {
  /** A job was queued. */
  jobQueued: "work",
  /** A request in the inbox has an email to be sent. */
  emailQueued: "email",
  /** A key, a role or a job changed in a way that open worker sockets must notice. */
  recheckWorkers: "recheck",
  jobFinished: (jobId: string): string => `finished ${jobId}`,
};
