// Runs the built command again and again in one process, so that its modules are loaded only once.
import { setImmediate as nextTurn } from "node:timers/promises";

let runs = 0;

for (const stream of ["stdout", "stderr"]) process[stream].write = (text) => process.send({ stream, text });

process.on("message", async ({ command, args, cwd, env }) => {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  const home = process.cwd();
  process.chdir(cwd ?? home);
  process.argv = [process.execPath, "foyer", ...args];
  process.exitCode = 0;
  // With a new query, the entry module runs anew, and those that it imports stay loaded.
  await import(`${command}?run=${runs++}`).catch((error) => {
    process.exitCode = 1;
    process.stderr.write(error.stack);
  });
  // The gateway's log is written a turn later.
  await nextTurn();
  for (const emitter of [process.stdout, process.stderr]) emitter.removeAllListeners("error");
  process.removeAllListeners("SIGINT").removeAllListeners("SIGTERM").chdir(home);
  process.send({ code: process.exitCode });
});

process.on("disconnect", () => process.exit());
