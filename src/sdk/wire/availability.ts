import * as z from "zod";
import { jsonObject } from "./common.ts";

const slot = jsonObject.describe("A value for each field of the capacity's per, and free, the seats that are left.");

export const availability = z.object({
  time_zone: z.string(),
  slots: z.array(slot).describe("The slots that have room, earliest first."),
  has_more: z.boolean(),
  nearest: z.array(slot).optional().describe("If there are no slots: the nearest that have room."),
});

export type Availability = z.output<typeof availability>;
