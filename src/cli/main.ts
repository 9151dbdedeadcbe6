#!/usr/bin/env node
import { CommanderError } from "commander";
import { errorCode, Failure, messageOf } from "../core/problem.ts";
import { printProblems, tell } from "./base/terminal.ts";
import { createProgram } from "./program.ts";

// As when the output is piped into `head`.
process.stdout.on("error", (error) => {
  if (errorCode(error) !== "EPIPE") throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError ? (error.exitCode === 0 ? 0 : 2) : 1;
  if (error instanceof Failure) printProblems("error", error.problems);
  else if (!(error instanceof CommanderError)) {
    if (!errorCode(error)) throw error;
    tell(`error: ${messageOf(error)}`);
  }
}
