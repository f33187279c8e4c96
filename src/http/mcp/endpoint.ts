import {
  createMcpHandler,
  isLegacyRequest,
  type JSONRPCResultResponse,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import manifest from "../../../package.json" with { type: "json" };
import { readersLanguage } from "../../engine/context/application.ts";
import { Refused } from "../../engine/context/refusal.ts";
import { type Input, type InputObject, isInputList, isInputObject, NumberText } from "../../expr/json.ts";
import { formatMessage } from "../../messages/format.ts";
import { commaList, type Message, msg } from "../../messages/message.ts";
import { quoted } from "../../service/input.ts";
import { jsonSchemaOf } from "../openapi/shared-schemas.ts";
import { jsonValue } from "../request/json-body.ts";
import { type Exchange, JSON_TYPE } from "../request/route.ts";
import { callTool, type ReadDispatch, type ToolResult } from "./call.ts";
import { TOOLS, type Tool } from "./tools.ts";

const INSTRUCTIONS =
  "These tools read and change the records of one application, with the rights of the person whose token you have. Call `describe` first.";

const LISTED = [...TOOLS].map(([name, { title, description, annotations, input }]) => ({
  name,
  title,
  description,
  annotations,
  inputSchema: jsonSchemaOf(input, "input"),
})) as ListToolsResult["tools"];

/** Answers one JSON-RPC message. Nothing is kept between two, so any instance can answer the next. */
export async function answerMessage(exchange: Exchange, dispatchRead: ReadDispatch): Promise<string> {
  const { request, reply } = exchange;
  let message: Input;
  try {
    message = jsonValue(request);
  } catch (error) {
    const fault = error instanceof Refused ? error.faults[0] : undefined;
    if (fault?.code !== "BAD_REQUEST") throw error;
    return refuse(exchange, ProtocolErrorCode.ParseError, fault.message);
  }
  // The protocol has dropped them, and each of their calls would have to be counted as a request.
  if (isInputList(message)) return refuse(exchange, ProtocolErrorCode.InvalidRequest, msg("mcp.batch"));

  const given = argumentsIn(message);
  let result: ToolResult | undefined;
  const call = async (name: string): Promise<void> => {
    result = await callTool(exchange, { name, tool: toolNamed(exchange, name), given }, dispatchRead);
  };
  const response = await serve(exchange, envelopeOf(message, given), () => serverFor(exchange, call));
  reply.code(response.status);
  if (response.body !== null) reply.type(JSON_TYPE);
  const text = await response.text();
  return result === undefined ? text : withResult(text, result);
}

function refuse({ app, request, reply }: Exchange, code: ProtocolErrorCode, message: Message): string {
  request.trace.code = "BAD_REQUEST";
  reply.code(400).type(JSON_TYPE);
  return JSON.stringify({
    jsonrpc: "2.0",
    id: null,
    error: { code, message: formatMessage(message, readersLanguage(app)) },
  });
}

function argumentsIn(message: Input): InputObject {
  const given = isInputObject(message) && isInputObject(message.params) ? message.params.arguments : undefined;
  return isInputObject(given) ? given : {};
}

/** The SDK needs ordinary numbers. A tool's arguments go round it, so that an amount keeps all its digits. */
const envelopeOf = (message: Input, given: InputObject): unknown =>
  JSON.parse(
    JSON.stringify(message, (_, value: Input) =>
      value === given ? {} : value instanceof NumberText ? Number(value.digits) : value,
    ),
  );

/**
 * A result goes round the SDK as well, which would double the cost of a large page by parsing it and writing it again.
 * It is given twice, since some clients show a model only the text, and others only the object.
 */
function withResult(response: string, { json, isError }: ToolResult): string {
  const { id, result } = JSON.parse(response) as JSONRPCResultResponse;
  const members = JSON.stringify({ ...result, content: [{ type: "text", text: json }], isError }).slice(1, -1);
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{${members},"structuredContent":${json}}}`;
}

function toolNamed({ app }: Exchange, name: string): Tool {
  const tool = TOOLS.get(name);
  if (tool !== undefined) return tool;
  const message = msg("mcp.noTool", { name: quoted(name), allowed: commaList([...TOOLS.keys()]) });
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, formatMessage(message, readersLanguage(app)));
}

function serverFor({ app }: Exchange, call: (name: string) => Promise<void>): Server {
  const server = new Server(
    { name: "ninefold", title: app.model.name, version: manifest.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", () => ({ tools: LISTED }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    await call(params.name);
    return { content: [] };
  });
  return server;
}

const HEADERS = ["content-type", "mcp-protocol-version", "mcp-method", "mcp-name"];

/** The SDK insists that a client also takes an event stream, though it will get none. */
const acceptFor = (accept = "*/*"): string =>
  /application\/(json|\*)|\*\/\*/i.test(accept) ? "application/json, text/event-stream" : accept;

/** The SDK's handler would answer the versions before 2026 with an event stream, for which there is no need. */
async function serve({ request, origin }: Exchange, parsedBody: unknown, server: () => Server): Promise<Response> {
  const headers = HEADERS.flatMap((name): [string, string][] => {
    const value = request.headers[name];
    return typeof value === "string" ? [[name, value]] : [];
  });
  headers.push(["accept", acceptFor(request.headers.accept)]);
  const inbound = new Request(origin + request.trace.route, { method: "POST", headers });
  if (!(await isLegacyRequest(inbound, parsedBody))) {
    return createMcpHandler(server, { legacy: "reject", maxSubscriptions: 0 }).fetch(inbound, { parsedBody });
  }
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server().connect(transport);
  return transport.handleRequest(inbound, { parsedBody });
}
