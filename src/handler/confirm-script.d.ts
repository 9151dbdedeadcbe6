/** The bundle of `browser/confirm.ts`. The package's build writes this module. */
export declare const CONFIRM_SCRIPT: string;
