import { jsonReply, textReply, toResponse, type ReplyOptions } from "../../server/http/index.js";

export function respond(type: string, text: string, options?: ReplyOptions): Response {
  return toResponse(textReply(type, text, options));
}

export function respondJson(value: unknown): Response {
  return toResponse(jsonReply(value));
}
