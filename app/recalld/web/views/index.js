// An owner's views, in the order of the sidebar.

import { chatsView } from "./chats.js";
import { dataView } from "./data.js";
import { disputesView } from "./disputes.js";
import { documentsView } from "./documents.js";
import { graphView } from "./graph.js";
import { memoriesView } from "./memories.js";
import { profileView } from "./profile.js";
import { queryView } from "./query.js";

export const VIEWS = {
  memories: { title: "Memories", build: memoriesView },
  disputes: { title: "Disputes", build: disputesView },
  profile: { title: "Profile", build: profileView },
  chats: { title: "Chats", build: chatsView },
  documents: { title: "Documents", build: documentsView },
  graph: { title: "Graph", build: graphView },
  query: { title: "Try a query", build: queryView },
  data: { title: "Import, export, erase", build: dataView },
};
