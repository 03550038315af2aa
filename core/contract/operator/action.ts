import * as z from "zod";
import type { Environment } from "../../values/environment.ts";
import type { Authority } from "../../values/roles.ts";

export interface OperatorAction {
  /** Under `/api/{environment}`. Path and query parameters join the body. Without one, only the dashboard has it. */
  route?: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
  /** The argument that takes the request's body as it is. Otherwise the body is JSON. */
  fileIn?: string;
  /** The answer's body is the result's `file`. */
  fileOut?: true;
  description: string;
  authority: Authority;
  only?: Environment;
  input: z.ZodObject;
  output: z.ZodObject;
}

export const nothing = z.strictObject({});
export const done = z.object({});

/** From an address, so anything odd is the first. */
export const pageNumber = z.coerce.number().int().positive().catch(1);
