// Makes each supported call with mem0's TypeScript SDK and its provider for Vercel's AI SDK.
import assert from "node:assert/strict";
import { createMem0, retrieveMemories } from "@mem0/vercel-ai-provider";
import { generateText } from "ai";
import { MemoryClient } from "mem0ai";

const { MEM0_HOST: host, MEM0_API_KEY: apiKey } = process.env;
const client = new MemoryClient({ host, apiKey });
const said = (content) => [{ role: "user", content }];
const held = async (filters) => (await client.getAll({ filters })).results.map((each) => each.memory).sort();

await client.ping();
const [allergy] = (await client.add(said("I am allergic to peanuts."), { userId: "ana", metadata: { myKey: 1 } })).results;
const [figs] = (await client.add(said("Likes figs"), { userId: "ana", agentId: "chef", infer: false })).results;
const [oboe] = (await client.add(said("Plays the oboe"), { userId: "ben", runId: "r1", infer: false })).results;

const [found] = (await client.search("What am I allergic to?", { filters: { user_id: "ana" }, topK: 1 })).results;
assert.deepEqual([found.id, found.userId, found.metadata], [allergy.id, "ana", { myKey: 1 }]);
assert.equal((await client.getAll({ filters: { user_id: "ana" }, page: 1, pageSize: 1 })).count, 2);
await client.update(figs.id, { text: "Likes dates", expirationDate: "2999-01-31" });
assert.equal((await client.get(figs.id)).expirationDate, "2999-01-31");
assert.deepEqual((await client.history(figs.id)).map((each) => each.newMemory), ["Likes figs", "Likes dates"]);
assert.equal((await client.feedback({ memoryId: figs.id, feedback: "NEGATIVE" })).feedback, "NEGATIVE");
assert.deepEqual((await client.users()).results.map((each) => each.name), ["ana", "ben", "chef", "r1"]);
await client.batchUpdate([{ memoryId: oboe.id, text: "Plays the flute" }]);
assert.deepEqual(await held({ run_id: "r1" }), ["Plays the flute"]);

// The SDK sends these filters as "[object Object]".
await assert.rejects(client.deleteAll({ userId: "ana", filters: { agent_id: "chef" } }), /nothing was deleted/);
await assert.rejects(client.getProject({}), /does not support this call/);
await client.deleteAll({ userId: "ana", agentId: "chef" });
await client.batchDelete([oboe.id]);
assert.deepEqual(await held({ user_id: "*" }), ["I am allergic to peanuts."]);
await client.delete(allergy.id);
await assert.rejects(client.get(allergy.id), { name: "MemoryNotFoundError" });
await client.deleteUsers();
assert.equal((await client.users()).count, 0);

// The model is scripted, and is never reached over the network.
const prompts = [];
async function scripted(_url, request) {
  prompts.push(JSON.stringify(JSON.parse(request.body).messages[0]));
  return Response.json({ choices: [{ index: 0, message: { role: "assistant", content: "Fine." }, finish_reason: "stop" }] });
}
const mem0Config = { host, user_id: "cy" };
const mem0 = createMem0({ provider: "openai", apiKey: "none", mem0ApiKey: apiKey, mem0Config, config: { baseURL: host, fetch: scripted } });
const messages = [];
for (const content of ["I live in Oslo.", "I live in Lyon now.", "Where do I live?"]) {
  messages.push({ role: "user", content });
  messages.push({ role: "assistant", content: (await generateText({ model: mem0.chat("any"), messages })).text });
}
assert.match(prompts.at(-1), /Memory: I live in Lyon/);
assert.doesNotMatch(prompts.at(-1), /Oslo/);
assert.match(await retrieveMemories("Where do I live?", { ...mem0Config, mem0ApiKey: apiKey }), /Lyon/);
console.log("All calls worked.");
