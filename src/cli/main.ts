#!/usr/bin/env node
import { CommanderError } from "commander";
import { errorCode, Failure, messageOf } from "../core/problem.ts";
import { printMessage, printProblems } from "./base/terminal.ts";
import { createProgram } from "./program.ts";

// A closed pipe is no error. It happens when the output is piped into `head`.
process.stdout.on("error", (error) => {
  if (errorCode(error) !== "EPIPE") throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed its message. It also throws after --help and --version, with exit code 0.
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof Failure) {
    process.exitCode = 1;
    printProblems("error", error.problems);
  } else if (errorCode(error)) {
    process.exitCode = 1;
    printMessage(`error: ${messageOf(error)}`);
  } else {
    throw error;
  }
}
