// An agent loop on the gateway. `decide` stands in for your model: give it the messages and tools, and return its step.
import { Client } from "foyerkit/client";

const client = new Client({ url: process.env.FOYER_URL ?? "http://127.0.0.1:8787", apiKey: process.env.FOYER_API_KEY });

function decide(messages, tools) {
  const blocks = messages.flatMap(({ content }) => content);
  const zone = blocks.findLast(({ name }) => name === "app-time-zone").content;
  const result = blocks.findLast(({ type }) => type === "tool_result");
  if (result) return { answer: `It is ${JSON.parse(result.content).weekday} in ${zone}.` };
  return { call: { id: "call-1", name: tools[0].name, input: { time_zone: zone } } };
}

const agent = await client.agents.create({ name: `clock ${Date.now()}`, tool_selectors: [{ selector: "time.now" }] });
const { tools } = await client.agents.tools(agent.id);
const session = await client.sessions.create(agent.id);
const context = [{ name: "time-zone", content: "Europe/Lisbon" }];
const { turn } = await client.turns.start(session.id, { content: "What day is it?", context });

for (;;) {
  const { items } = await client.sessions.messages(session.id, { include: "context", window: "active" });
  const { call, answer } = decide(items, tools);
  if (!call) {
    await client.turns.complete(turn, answer);
    console.log(answer);
    break;
  }
  // The result, and any context that the action returns, join the transcript.
  const result = await client.turns.call(turn, call);
  if (result.status === "active") await client.jobs.wait(result.job_id);
}
