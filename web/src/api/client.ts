import createClient from "openapi-fetch";
import { allVisible, visible } from "../lib/visible";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];
export type Run = Schema<"Run">;
export type RunDetails = Schema<"RunDetails">;
export type RunState = Schema<"RunState">;

export const api = createClient<paths>();

// The status of an ApiError is 0 if the node did not answer at all.
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

interface Answer<Data> {
  data?: Data;
  error?: Partial<Schema<"Error">>;
  response: Response;
}

// Returns the data of an answer, or throws an ApiError that has the node's own words.
// Every text from the node passes through here, so no view has to look for hidden characters.
export async function answer<Data>(request: Promise<Answer<Data>>): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0, "The node does not answer. It may be restarting.");
  });
  if (data === undefined) {
    const message = visible(
      error?.error?.message ?? `The answer had the HTTP status ${response.status}.`,
    );
    throw new ApiError(response.status, message.charAt(0).toUpperCase() + message.slice(1));
  }
  return allVisible(data);
}
