// Store, query and feedback through types that `npm run generate` makes from the OpenAPI document.
import createClient from "openapi-fetch";
import type { paths } from "./recalld.js";

const memory = createClient<paths>({
  baseUrl: process.env.RECALLD_URL ?? "http://127.0.0.1:8420",
  headers: { Authorization: `Bearer ${process.env.RECALLD_API_KEY}` },
});
const user_id = "example-typescript";

const stored = await memory.POST("/v1/memories", { body: { user_id, text: "I live in Oslo." } });
if (stored.error) throw new Error(stored.error.detail);

const answer = await memory.POST("/v1/queries", { body: { user_id, text: "Where do I live?" } });
if (answer.error) throw new Error(answer.error.detail);
const [best] = answer.data.results;

const rated = await memory.POST("/v1/feedback", { body: { id: best.id, query_id: answer.data.id, signal: 1 } });
if (rated.error) throw new Error(rated.error.detail);
console.log(`${best.text} (weight ${rated.data.weight})`);
