/** What all routes share. */
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import * as z from "zod";
import type { Caller } from "../access/caller.ts";
import { Failure } from "../contract.ts";
import type { Sessions } from "../session.ts";
import type { Streams } from "../streams.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Under `/api/v1`, before anything else is looked at. */
    caller: Caller;
  }
}

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface Backend {
  readonly sessions: Sessions;
  readonly streams: Streams;
}

export const answering = <Body>(body: Body) => ({ 200: body, "4xx": Failure, "5xx": Failure });

export const streaming = (data: z.ZodType) =>
  answering({
    description: "Server-sent events, each with this as its data.",
    content: { "text/event-stream": { schema: data } },
  });

export const Label = z
  .string("it must be given once")
  .regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, "it must be a DNS label, such as shop");

export const Text = z
  .string("it must be given once")
  .min(1, "it is empty")
  .max(600, "it has more than 600 characters");
